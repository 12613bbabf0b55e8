package status

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/ingressconfig"
	"github.com/tailsyncer/tailsyncer/internal/tailnetpolicy"
)

// Each link of a name is written by another hook, and any of them may have stopped. So the
// node of a claim also compares the binder's record with the claim that it was made from.

var (
	// unanswered is the problem of a claim for which the binder has made no record.
	unanswered = v1alpha1.Problemf(reasons.Pending, "the binder has not answered")
	// outdatedRecord is the problem of a claim whose record reports none, but differs from the claim.
	outdatedRecord = v1alpha1.Problemf(reasons.NotAnswered, "the binder has not answered its latest change")
)

func (f *facts) claimNodes(o *Object) (nodes []*Node) {
	for _, claim := range f.claims[o.UID] {
		switch {
		case claim.Spec.Offer != nil:
			nodes = append(nodes, f.offerNode(o, &claim.Spec))
		case claim.Spec.Egress != nil:
			nodes = append(nodes, f.egressNode(o, &claim.Spec))
		case claim.Spec.Device != nil:
			nodes = append(nodes, f.deviceNode(o, claim.Spec.Device))
		}
	}
	return nodes
}

func (f *facts) offerNode(o *Object, asked *v1alpha1.ExposureSpec) *Node {
	offer := asked.Offer
	claim, service := newNode(kindClaim, offer.Hostname), f.services[offer.Hostname]
	switch {
	case f.bindingsHidden:
		return f.hiddenOfferNode(claim, o, offer)
	case service == nil:
		return claim.fail(unanswered)
	}

	report := service.Report()
	if refusal, refused := report.Refused[o.UID]; refused {
		return claim.fail(&refusal).add(f.groupIfAtFault(o, refusal.Reason)...)
	}
	switch part := service.Spec.PartOf(o.UID); {
	case !service.Spec.IsFor(o.UID) || service.Spec.Phase != v1alpha1.PhaseBound:
		return claim.failf(reasons.Pending, "the name is %s, and the binder has not answered", service.Spec.Phase)
	case report.Problem != nil:
		claim.fail(report.Problem)
	case part == nil && !grantsOffer(&service.Spec, asked), part != nil && part.Digest != offer.Digest():
		claim.fail(outdatedRecord)
	case part != nil && part.Problem != nil:
		claim.warn(part.Problem)
	case report.Warning != nil:
		claim.warn(report.Warning)
	case report.Router != nil && len(report.Router.Certificates) > 0:
		claim.fail(&report.Router.Certificates[0].Problem)
	default:
		claim.fine("bound")
	}

	claim.add(tailscaleServiceNode(service))
	if offer.NeedsCertificate() {
		claim.add(certificateNode(service, f.now))
	}
	return claim.add(f.groups[o.Group].node(advertises(offer.Hostname, service)))
}

// grantsOffer reports whether a VIPService matches a claim, apart from what the binder adds or fits to the group.
func grantsOffer(granted *v1alpha1.VIPServiceSpec, claim *v1alpha1.ExposureSpec) bool {
	stream := func(offer *v1alpha1.Offer) v1alpha1.Stream {
		stream := *cmp.Or(offer.Stream, &v1alpha1.Stream{})
		stream.Forward = false
		return stream
	}
	return cmp.Or(claim.ProxyGroup, granted.ProxyGroup) == granted.ProxyGroup && slices.Equal(granted.Offer.Tags, claim.Offer.Tags) &&
		reflect.DeepEqual(granted.Offer.Routed, claim.Offer.Routed) &&
		reflect.DeepEqual(granted.Offer.Web, claim.Offer.Web) && reflect.DeepEqual(stream(&granted.Offer), stream(claim.Offer))
}

// groupIfAtFault shows the group under a claim that was refused on its account.
func (f *facts) groupIfAtFault(o *Object, reason string) []*Node {
	if reason != reasons.GroupNotReady {
		return nil
	}
	return []*Node{f.groups[o.Group].node(loggedIn)}
}

// hiddenOfferNode goes by the object's own status, as the VIPService is hidden.
func (f *facts) hiddenOfferNode(claim *Node, o *Object, offer *v1alpha1.Offer) *Node {
	why := hearsay(o, o.serves(offer.Hostname), "served") + "you may not read VIPServices"
	claim.fine("made").add(newNode(kindTailscaleService, names.TailscaleService(offer.Hostname)).hide(why))
	if offer.NeedsCertificate() {
		claim.add(newNode(kindCertificate, offer.Hostname).hide("you may not read VIPServices"))
	}
	return claim.add(f.groups[o.Group].node(advertises(offer.Hostname, nil)))
}

func tailscaleServiceNode(service *v1alpha1.VIPService) *Node {
	node, status := newNode(kindTailscaleService, names.TailscaleService(service.Name)), &service.Status
	switch ready := readiness(service); {
	case status.ObservedGeneration != service.Generation:
		return node.fail(stale(status.ObservedGeneration, service.Generation))
	case status.Failure != nil:
		return node.fail(status.Failure)
	case len(status.Addresses) == 0:
		return node.failf(reasons.Pending, "it is not registered yet")
	case ready.Reason == reasons.NoUsableRoute:
		return node.fail(ready)
	case status.NoEndpoints:
		return node.failf(reasons.NoReadyEndpoints, "it is withheld, as %s has no ready endpoint",
			strings.Join(service.Spec.Offer.NeedsEndpoints, ", "))
	case status.Conflict != nil && len(status.MissingPorts) > 0:
		return node.fail(status.Conflict)
	case ready.Reason == reasons.HostsNotApproved:
		return node.fail(ready)
	case len(status.Warnings) > 0:
		return node.warn(&status.Warnings[0])
	case status.Conflict != nil:
		return node.warn(status.Conflict)
	case len(status.CoOwners) > 0:
		return node.fine("%s, shared with %s", addresses(service), strings.Join(status.CoOwners, ", "))
	default:
		return node.fine("%s", addresses(service))
	}
}

func addresses(service *v1alpha1.VIPService) string {
	listed, working := slices.Clone(service.Status.Addresses), ingressconfig.WorkingAddresses(service)
	for i, address := range listed {
		if !slices.Contains(working, address) {
			listed[i] += " (carries nothing without " + names.AnnotationTCPForward + " or a dual-stack Service)"
		}
	}
	return strings.Join(listed, ", ")
}

// readiness returns the reason and the message of a VIPService's Ready condition. They are empty if it has none.
func readiness(service *v1alpha1.VIPService) *v1alpha1.Problem {
	ready := cmp.Or(meta.FindStatusCondition(service.Status.Conditions, v1alpha1.ConditionReady), &metav1.Condition{})
	return &v1alpha1.Problem{Reason: ready.Reason, Message: ready.Message}
}

func certificateNode(service *v1alpha1.VIPService, now time.Time) *Node {
	node, certificate := newNode(kindCertificate, cmp.Or(service.Spec.FQDN, service.Name)), service.Status.Certificate
	switch ready := readiness(service); {
	case ready.Reason == reasons.SecretTaken, ready.Reason == reasons.SecretNotWritten:
		return node.fail(ready)
	case certificate == nil && len(service.Status.Addresses) == 0:
		return node.unknown("waits for the step above")
	case certificate == nil:
		return node.failf(reasons.Pending, "its Secret is not made yet")
	case ready.Reason == reasons.CertificateOverdue:
		return node.fail(ready)
	case certificate.State != v1alpha1.CertificateIssued:
		return node.failf(reasons.WaitingForCertificate, "replica %s-0 has not issued it", service.Spec.ProxyGroup)
	case certificate.NotAfter == nil:
		return node.fine("issued")
	case certificate.NotAfter.Time.Before(now):
		return node.failf(reasons.CertificateExpired, "it expired on %s", certificate.NotAfter.UTC().Format(time.DateOnly))
	default:
		return node.fine("valid until %s", certificate.NotAfter.UTC().Format(time.DateOnly))
	}
}

func (f *facts) egressNode(o *Object, asked *v1alpha1.ExposureSpec) *Node {
	egress, name := asked.Egress, names.EgressService(o.Namespace, o.Name)
	claim, node := newNode(kindClaim, cmp.Or(egress.FQDN, egress.IP)).fine("made"), newNode(kindEgressRoute, name)
	route, job := f.routes[name], duty(loggedIn)
	switch {
	case f.bindingsHidden:
		node.hide(hearsay(o, o.ready, "ready") + "you may not read EgressRoutes")
	case route == nil:
		return claim.fail(unanswered)
	case route.Spec.Problem != nil && route.Spec.Egress == nil:
		return claim.fail(route.Spec.Problem).add(f.groupIfAtFault(o, route.Spec.Problem.Reason)...)
	case route.Spec.Problem != nil && route.Spec.Problem.Reason != reasons.WaitingForProxies:
		node.fail(route.Spec.Problem)
		job = routes(route)
	case !grantsEgress(&route.Spec, asked):
		return claim.fail(outdatedRecord)
	default:
		claim.fine("bound")
		node.fine("granted")
		job = routes(route)
	}
	return claim.add(node, f.groups[o.Group].node(job))
}

// grantsEgress reports whether an EgressRoute matches a claim, apart from the ports that the binder allocates.
func grantsEgress(granted *v1alpha1.EgressRouteSpec, claim *v1alpha1.ExposureSpec) bool {
	have, want := cmp.Or(granted.Egress, &v1alpha1.Egress{}), claim.Egress
	samePort := func(a, b v1alpha1.EgressPort) bool { return a.Number == b.Number && a.Protocol == b.Protocol }
	return cmp.Or(claim.ProxyGroup, granted.ProxyGroup) == granted.ProxyGroup && have.FQDN == want.FQDN && have.IP == want.IP &&
		slices.EqualFunc(have.Ports, want.Ports, samePort)
}

func (f *facts) deviceNode(o *Object, device *v1alpha1.Device) *Node {
	name := o.proxyName()
	claim, node := newNode(kindClaim, device.Hostname).fine("made"), newNode(kinds.DedicatedProxy.Name, name)
	proxy := f.proxies[name]
	switch {
	case f.proxiesHidden:
		return claim.add(node.hide(hearsay(o, o.ready || len(o.published) > 0, "ready") + "you may not read DedicatedProxies"))
	case proxy == nil || proxy.Spec.Holder.UID != o.UID || proxy.DeletionTimestamp != nil:
		return claim.fail(unanswered)
	case proxy.Spec.Problem != nil:
		claim.fail(proxy.Spec.Problem)
	case !proxy.Spec.Runs() || !grantsDevice(proxy.Spec.Device, device):
		claim.fail(outdatedRecord)
	default:
		claim.fine("bound")
	}
	if !proxy.Spec.Runs() {
		return claim
	}

	summary := meta.FindStatusCondition(proxy.Status.Conditions, kinds.DedicatedProxy.Summary)
	if f.pods[proxy.UID].explain(node, proxy.Generation, summary, loggedIn); node.State == OK {
		node.fine("%s (%s), %s", proxy.Status.FQDN, strings.Join(proxy.Status.Addresses, ", "), purpose(proxy))
	}
	for i := range proxy.Status.Warnings {
		node.warn(&proxy.Status.Warnings[i])
	}
	return claim.add(node)
}

// grantsDevice reports whether a DedicatedProxy matches a claim in what the device is called and where it leads.
func grantsDevice(granted, claimed *v1alpha1.Device) bool {
	essence := func(d *v1alpha1.Device) []any {
		return []any{d.Hostname, d.Tags, d.ProxyClass, d.Web, d.Funnel, d.ClusterIP, d.ExternalName, d.EgressTarget()}
	}
	return granted != nil && reflect.DeepEqual(essence(granted), essence(claimed))
}

func purpose(proxy *v1alpha1.DedicatedProxy) string {
	switch device := proxy.Spec.Device; {
	case device.Web != nil && (proxy.Status.NoHTTPS || !device.Web.HTTPS) && device.ServedWeb(true).HTTP != "":
		return "serves plain HTTP"
	case device.Funnel:
		return "serves HTTPS to the tailnet and the public internet, if the tailnet's policy has " + tailnetpolicy.Funnel(device.Tags)
	case device.Web != nil:
		return "serves HTTPS"
	default:
		return "leads to " + cmp.Or(device.ClusterIP, device.ExternalName, device.EgressTarget())
	}
}

// hearsay starts the message of a hidden link with what the object's own status says, if it says that the link works.
func hearsay(o *Object, works bool, word string) string {
	if !works {
		return ""
	}
	return word + ", says the " + o.Kind.Name + "'s status; "
}
