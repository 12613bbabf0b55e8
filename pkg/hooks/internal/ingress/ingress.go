// Package ingress makes a claim for each host of an Ingress, or for its dedicated
// proxy, and reports the served ones in its status.
package ingress

import (
	"cmp"
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/tailsyncer/tailsyncer/internal/api/asks"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/claim"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/conditions"
)

type related struct {
	claim.Related
	Services webhook.Set[corev1.Service]            `json:"Service.v1"`
	Classes  webhook.Set[networkingv1.IngressClass] `json:"IngressClass.networking.k8s.io/v1"`
}

type request = webhook.Request[networkingv1.Ingress, claim.Attachments, related]

var kind = networkingv1.SchemeGroupVersion.WithKind("Ingress")

type controller struct {
	settings  settings.Settings
	now       func() time.Time
	unwritten *claim.Unwritten
	// ungrouped is set in the controller of the Ingresses that name no group.
	ungrouped bool
}

// New returns the controller of the Ingresses that name a group.
func New(settings settings.Settings, now func() time.Time) webhook.Controller {
	return controller{settings: settings, now: now, unwritten: &claim.Unwritten{}}.hooks("ingress")
}

// NewUngrouped returns the controller of those that name none.
func NewUngrouped(settings settings.Settings, now func() time.Time) webhook.Controller {
	return controller{settings: settings, now: now, unwritten: &claim.Unwritten{}, ungrouped: true}.hooks("ungroupedingress")
}

func (c controller) hooks(name string) webhook.Controller {
	return webhook.Hooks[networkingv1.Ingress, claim.Attachments, related]{
		Name:      name,
		Style:     webhook.Decorator,
		Parent:    kind,
		Customize: c.customize,
		Sync:      c.sync,
		Finalize:  c.finalize,
	}
}

func (c controller) customize(ingress *networkingv1.Ingress) []webhook.Rule {
	var rules []webhook.Rule
	if c.ungrouped {
		rules = append(rules, claim.DeviceRule(kind.Kind, &ingress.ObjectMeta))
	}
	if !asks.Ingress(ingress, c.settings) {
		return rules
	}
	return slices.Concat(rules, []webhook.Rule{
		c.hostnameRule(ingress),
		webhook.Named(corev1.SchemeGroupVersion.WithResource("services"), backendNames(ingress)...).In(ingress.Namespace),
		webhook.Named(networkingv1.SchemeGroupVersion.WithResource("ingressclasses"), c.settings.IngressClass),
	}, claim.Rules(c.settings))
}

// hostnameRule selects the Ingress's VIPServices. Metacontroller matches a name several times faster
// than a label. But once the spec has been edited, the Ingress may hold names that it no longer gives.
func (c controller) hostnameRule(ingress *networkingv1.Ingress) webhook.Rule {
	if ingress.Generation == 1 {
		return webhook.Named(v1alpha1.VIPServices, possibleHostnames(ingress, c.settings)...)
	}
	return webhook.WithLabel(v1alpha1.VIPServices, names.SourceLabel(ingress.UID))
}

func (c controller) sync(_ context.Context, request *request) webhook.Response {
	ingress, source := request.Parent, c.source(request)
	if !source.InCharge() {
		return c.withdraw(request, source)
	}

	result := source.Claim(c.reader(request, source))
	var entries []networkingv1.IngressLoadBalancerIngress
	for _, status := range slices.Concat(result.Claims, result.Leaving) {
		entries = append(entries, deviceEntries(status)...)
		if ports := servedPorts(status); len(ports) > 0 {
			entries = append(entries, networkingv1.IngressLoadBalancerIngress{Hostname: status.VIPService.Spec.FQDN, Ports: ports})
		}
	}
	response := result.Response()
	if refusal := result.Invalid; refusal != nil && refusal.Reason == reasons.UnsupportedProtection {
		response.Children = append(response.Children, source.Close(c.reader(request, source)(source.WantsDevice()).Offers)...)
	}
	if len(entries) > 0 || !source.AwaitsTakeover() {
		response.Status = changedStatus(ingress, entries)
	}
	return response
}

// finalize is also called for an Ingress that has lost only the marker's label, as
// to kubectl replace. The answer puts that back.
func (c controller) finalize(ctx context.Context, request *request) webhook.Response {
	if c.ungrouped {
		return c.sync(ctx, request)
	}
	return c.withdraw(request, c.source(request))
}

// withdraw takes back our claims and our entries in the status, and nothing else:
// the Ingress may be another controller's by now, or may never have been ours.
func (c controller) withdraw(request *request, source *claim.Source) webhook.Response {
	ingress, response := request.Parent, source.Withdraw(c.reader(request, source))
	if !source.HandedOver() {
		response.Status = changedStatus(ingress, slices.DeleteFunc(slices.Clone(ingress.Status.LoadBalancer.Ingress),
			func(entry networkingv1.IngressLoadBalancerIngress) bool { return source.Wrote(entry.Hostname) }))
	}
	return response
}

func (c controller) source(request *request) *claim.Source {
	source := sourceOf(request.Parent, request.Related.Related, c.settings)
	source.Now, source.Ungrouped, source.Attachments = c.now(), c.ungrouped, request.Children
	source.Unwritten, source.WithEvents = c.unwritten, request.Manages(conditions.Events)
	source.Digest = asks.IngressDigest(request.Parent)
	return source
}

// reader takes an Ingress for invalid while its class is.
func (c controller) reader(request *request, source *claim.Source) claim.Reader {
	return func(onDevice bool) claim.Desired {
		desired := reader(request.Parent, request.Related.Services, source)(onDevice)
		desired.Invalid = cmp.Or(checkClass(request.Related.Classes[c.settings.IngressClass], c.settings.IngressClass), desired.Invalid)
		return desired
	}
}

// servedPorts lists the ports that answer now.
func servedPorts(status *claim.Status) []networkingv1.IngressPortStatus {
	if !status.Served() || status.VIPService.Spec.Offer.Web == nil {
		return nil
	}
	var ports []networkingv1.IngressPortStatus
	web := status.VIPService.Spec.Offer.Web
	expired := status.Problem != nil && status.Problem.Reason == reasons.CertificateExpired
	if web.HTTPS && status.VIPService.CertificateState() == v1alpha1.CertificateIssued && !expired {
		ports = append(ports, networkingv1.IngressPortStatus{Port: 443, Protocol: corev1.ProtocolTCP})
	}
	if web.HTTP != "" {
		ports = append(ports, networkingv1.IngressPortStatus{Port: 80, Protocol: corev1.ProtocolTCP})
	}
	return ports
}

// changedStatus returns nil, which leaves the status alone, if it is right already.
func changedStatus(ingress *networkingv1.Ingress, entries []networkingv1.IngressLoadBalancerIngress) any {
	if equality.Semantic.DeepEqual(ingress.Status.LoadBalancer.Ingress, entries) {
		return nil
	}
	return networkingv1.IngressStatus{LoadBalancer: networkingv1.IngressLoadBalancerStatus{Ingress: entries}}
}
