package status

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/stockoperator"
	"github.com/tailsyncer/tailsyncer/internal/proxy/ingressconfig"
)

const notReached = "waits for the step above"

func (f *facts) trees(subjects []*subject) []*Node {
	trees := make([]*Node, len(subjects))
	for i, subject := range subjects {
		trees[i] = f.tree(subject)
	}
	return trees
}

// tree explains one subject, and marks the first thing that is wrong.
func (f *facts) tree(s *subject) *Node {
	root := f.rootNode(s)
	if first := cmp.Or(root.Find(Problem), root.Find(Warning)); first != nil {
		first.First, first.Advice = true, advise(first, s, f.groups[s.group])
	}
	return root
}

func (f *facts) rootNode(s *subject) *Node {
	root, group := newNode(s.kind.Name, strings.TrimPrefix(s.Namespace+"/"+s.Name, "/")), f.groups[s.group]
	switch {
	case group != nil && group.stock:
		return root.unknown("ProxyGroup " + s.group + " belongs to the stock operator")
	case s.stock:
		return root.unknown("it belongs to the stock operator")
	case s.DeletionTimestamp != nil && slices.ContainsFunc(s.Finalizers, stockoperator.IsFinalizer):
		return root.failf(reasons.StockFinalizer, "its deletion waits for a finalizer of the stock operator")
	case s.kind == kinds.ProxyGroup:
		return group.node(loggedIn).add(f.claimNodes(s)...)
	case s.kind.Role == kinds.Custom:
		return f.customNode(root, s)
	case s.DeletionTimestamp != nil || s.group == "" && s.seen() && !s.ungrouped():
		return f.leavingNode(root, s)
	case s.unserved() && !s.ungrouped():
		return root.failf(reasons.NotServed, "it names no ProxyGroup, and nothing serves it")
	case s.group == "" && !s.ungrouped():
		return root.failf(reasons.NotExposed, "it has no %s annotation", names.AnnotationProxyGroup)
	case !s.seen():
		return root.failf(reasons.NotSeen, "Metacontroller has not picked it up")
	}

	if outdated := f.outdatedClaims(s); outdated != nil {
		root.fail(outdated)
	}
	root.add(f.claimNodes(s)...)
	f.placeProblems(root, s)
	switch {
	case len(root.Children) > 0 || root.State != OK:
		return root
	case f.claimsHidden:
		return root.hide("it reports no problem; you may not read Exposures")
	default:
		return root.failf(reasons.NoClaim, "it claims no name")
	}
}

// leavingNode shows what an object that has withdrawn its claims still waits for.
func (f *facts) leavingNode(root *Node, s *subject) *Node {
	for _, problem := range s.problems() {
		root.fail(problem)
	}
	return root.failf(reasons.Releasing, "it waits for its names to be drained and released")
}

// placeProblems puts the problems that the object shows onto the links they are
// about. For a tenant, they are all there is to know about the hidden links.
func (f *facts) placeProblems(root *Node, s *subject) {
	linked := len(root.Children) > 0
	// A node's state is that of its first problem.
	stopping := slices.DeleteFunc(s.problems(), func(problem *v1alpha1.Problem) bool { return !stopsTraffic(problem) })
	for _, problem := range append(stopping, slices.DeleteFunc(s.problems(), stopsTraffic)...) {
		row := reasons.Of(problem.Reason)
		switch place := onlyLink(root, string(row.Stage)); {
		case stopsTraffic(problem):
			root.fail(problem)
		case linked && (row.Stage == reasons.Source || problem.Reason == reasons.FieldIgnored || problem.Reason == reasons.SharedHostname):
			root.warn(problem)
		case linked && !f.bindingsHidden:
			// The link has told it at first hand.
		case place != nil:
			place.fail(problem)
		default:
			root.fail(problem)
		}
	}
}

// stopsTraffic reports whether a problem of the object itself keeps requests from
// its backends. The links below it then show a consequence, or an earlier state.
func stopsTraffic(problem *v1alpha1.Problem) bool {
	return slices.Contains([]string{
		reasons.InvalidBackend, reasons.HostCollision, reasons.PathTypeExact, reasons.PathPattern, reasons.ClaimNotWritten, reasons.ClaimNotAnswered,
	}, problem.Reason)
}

// onlyLink returns the node of a kind if the tree has just one.
func onlyLink(root *Node, kind string) *Node {
	var found []*Node
	for node := range root.All() {
		if node.Kind == kind {
			found = append(found, node)
		}
	}
	if len(found) != 1 {
		return nil
	}
	return found[0]
}

func (f *facts) claimNodes(s *subject) []*Node {
	var nodes []*Node
	for _, claim := range f.claims[s.UID] {
		switch {
		case claim.Spec.Offer != nil:
			nodes = append(nodes, f.offerNode(s, &claim.Spec))
		case claim.Spec.Egress != nil:
			nodes = append(nodes, f.egressNode(s, &claim.Spec))
		case claim.Spec.Device != nil:
			nodes = append(nodes, f.deviceNode(s, claim.Spec.Device))
		}
	}
	return nodes
}

func (f *facts) offerNode(s *subject, asked *v1alpha1.ExposureSpec) *Node {
	offer := asked.Offer
	claim, service := newNode(kindClaim, offer.Hostname), f.services[offer.Hostname]
	switch {
	case f.bindingsHidden:
		return f.hiddenOfferNode(claim, s, offer)
	case service == nil:
		return claim.failf(reasons.Pending, "the binder has not answered")
	}

	report := service.Report()
	if refusal, refused := report.Refused[s.UID]; refused {
		return claim.fail(&refusal).add(f.groupIfAtFault(s, refusal.Reason)...)
	}
	switch part := service.Spec.PartOf(s.UID); {
	case !service.Spec.IsFor(s.UID) || service.Spec.Phase != v1alpha1.PhaseBound:
		return claim.failf(reasons.Pending, "the name is %s, and the binder has not answered", service.Spec.Phase)
	case report.Problem != nil:
		claim.fail(report.Problem)
	case part == nil && !grantsOffer(&service.Spec, asked), part != nil && part.Digest != offer.Digest():
		claim.fail(outdatedRecord)
	case part != nil && part.Problem != nil:
		claim.warn(part.Problem)
	case report.Warning != nil:
		claim.warn(report.Warning)
	default:
		claim.fine("bound")
	}

	claim.add(tailscaleServiceNode(service))
	if offer.NeedsCertificate() {
		claim.add(certificateNode(service, f.now))
	}
	return claim.add(f.groups[s.group].node(advertises(offer.Hostname, service)))
}

// groupIfAtFault shows the group under a claim that was refused on its account.
func (f *facts) groupIfAtFault(s *subject, reason string) []*Node {
	if reason != reasons.GroupNotReady {
		return nil
	}
	return []*Node{f.groups[s.group].node(loggedIn)}
}

// hiddenOfferNode goes by the object's own status, as the VIPService is hidden.
func (f *facts) hiddenOfferNode(claim *Node, s *subject, offer *v1alpha1.Offer) *Node {
	registration := newNode(kindTailscaleService, names.TailscaleService(offer.Hostname))
	if s.serves(offer.Hostname) {
		claim.fine("made").add(registration.hide("served, says the " + s.kind.Name + "'s status; you may not read VIPServices"))
	} else {
		claim.fine("made").add(registration.hide("you may not read VIPServices"))
	}
	if offer.NeedsCertificate() {
		claim.add(newNode(kindCertificate, offer.Hostname).hide("you may not read VIPServices"))
	}
	return claim.add(f.groups[s.group].node(advertises(offer.Hostname, nil)))
}

func tailscaleServiceNode(service *v1alpha1.VIPService) *Node {
	node, status := newNode(kindTailscaleService, names.TailscaleService(service.Name)), &service.Status
	switch {
	case status.ObservedGeneration != service.Generation:
		return node.fail(stale(status.ObservedGeneration, service.Generation))
	case status.Failure != nil:
		return node.fail(status.Failure)
	case len(status.Addresses) == 0:
		return node.failf(reasons.Pending, "it is not registered yet")
	case readyProblem(service, reasons.NoUsableRoute) != nil:
		return node.fail(readyProblem(service, reasons.NoUsableRoute))
	case status.NoEndpoints:
		return node.failf(reasons.NoReadyEndpoints, "it is withheld, as %s has no ready endpoint",
			strings.Join(service.Spec.Offer.NeedsEndpoints, ", "))
	case status.Conflict != nil && len(status.MissingPorts) > 0:
		return node.fail(status.Conflict)
	case readyProblem(service, reasons.HostsNotApproved) != nil:
		return node.fail(readyProblem(service, reasons.HostsNotApproved))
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

// readyProblem returns why a name is not ready, if that is the reason.
func readyProblem(service *v1alpha1.VIPService, reason string) *v1alpha1.Problem {
	ready := meta.FindStatusCondition(service.Status.Conditions, v1alpha1.ConditionReady)
	if ready == nil || ready.Reason != reason {
		return nil
	}
	return &v1alpha1.Problem{Reason: reason, Message: ready.Message}
}

func certificateNode(service *v1alpha1.VIPService, now time.Time) *Node {
	node, certificate := newNode(kindCertificate, cmp.Or(service.Spec.FQDN, service.Name)), service.Status.Certificate
	switch {
	case readyProblem(service, reasons.SecretTaken) != nil:
		return node.fail(readyProblem(service, reasons.SecretTaken))
	case readyProblem(service, reasons.SecretNotWritten) != nil:
		return node.fail(readyProblem(service, reasons.SecretNotWritten))
	case certificate == nil && len(service.Status.Addresses) == 0:
		return node.unknown(notReached)
	case certificate == nil:
		return node.failf(reasons.Pending, "its Secret is not made yet")
	case readyProblem(service, reasons.CertificateOverdue) != nil:
		return node.fail(readyProblem(service, reasons.CertificateOverdue))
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

func (f *facts) egressNode(s *subject, asked *v1alpha1.ExposureSpec) *Node {
	egress, name := asked.Egress, names.EgressService(s.Namespace, s.Name)
	claim, node := newNode(kindClaim, cmp.Or(egress.FQDN, egress.IP)).fine("made"), newNode(kindEgressRoute, name)
	route, job := f.routes[name], duty(loggedIn)
	switch {
	case f.bindingsHidden && s.routed:
		node.hide("ready, says the Service's status; you may not read EgressRoutes")
	case f.bindingsHidden:
		node.hide("you may not read EgressRoutes")
	case route == nil:
		return claim.failf(reasons.Pending, "the binder has not answered")
	case route.Spec.Problem != nil && route.Spec.Egress == nil:
		return claim.fail(route.Spec.Problem).add(f.groupIfAtFault(s, route.Spec.Problem.Reason)...)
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
	return claim.add(node, f.groups[s.group].node(job))
}
