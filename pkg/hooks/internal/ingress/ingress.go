// Package ingress makes a claim for each host of an Ingress, and reports the
// served ones in its status.
package ingress

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/utils/ptr"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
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
}

// New returns the ingress controller.
func New(settings settings.Settings, now func() time.Time) webhook.Controller {
	c := controller{settings, now, &claim.Unwritten{}}
	return webhook.Hooks[networkingv1.Ingress, claim.Attachments, related]{
		Name:      "ingress",
		Style:     webhook.Decorator,
		Parent:    kind,
		Customize: c.customize,
		Sync:      c.sync,
		Finalize:  c.withdraw,
	}
}

func (c controller) customize(ingress *networkingv1.Ingress) []webhook.Rule {
	if !c.ourClass(ingress) {
		return nil
	}
	// Metacontroller matches a name several times faster than a label. But once
	// the spec has been edited, the Ingress may hold names that it no longer gives.
	claimed := webhook.WithLabel(v1alpha1.VIPServices, names.SourceLabel(ingress.UID))
	if ingress.Generation == 1 {
		claimed = webhook.Named(v1alpha1.VIPServices, possibleHostnames(ingress, c.settings)...)
	}
	return append([]webhook.Rule{
		claimed,
		webhook.Named(corev1.SchemeGroupVersion.WithResource("services"), backendNames(ingress)...).In(ingress.Namespace),
		webhook.Named(networkingv1.SchemeGroupVersion.WithResource("ingressclasses"), c.settings.IngressClass),
	}, claim.Rules(c.settings)...)
}

func (c controller) ourClass(ingress *networkingv1.Ingress) bool {
	return ptr.Deref(ingress.Spec.IngressClassName, "") == c.settings.IngressClass
}

func (c controller) sync(ctx context.Context, request *request) webhook.Response {
	ingress, source := request.Parent, c.source(request)
	if !c.ourClass(ingress) || !source.NamesOurGroup() {
		return c.withdraw(ctx, request)
	}

	desired := readOffers(ingress, request.Related.Services, source)
	if problem := checkClass(request.Related.Classes[c.settings.IngressClass], c.settings.IngressClass); problem != nil {
		desired.Invalid = problem
	}
	result := source.Claim(desired)

	var entries []networkingv1.IngressLoadBalancerIngress
	for _, status := range result.Claims {
		if ports := servedPorts(status); len(ports) > 0 {
			entries = append(entries, networkingv1.IngressLoadBalancerIngress{Hostname: status.VIPService.Spec.FQDN, Ports: ports})
		}
	}
	response := result.Response()
	if len(entries) > 0 || !source.AwaitsTakeover() {
		response.Status = changedStatus(ingress, entries)
	}
	return response
}

// withdraw takes back our claims and our entries in the status, and nothing else:
// the Ingress may be another controller's by now, or may never have been ours.
func (c controller) withdraw(_ context.Context, request *request) webhook.Response {
	source := c.source(request)
	response := source.Withdraw()
	others := slices.DeleteFunc(slices.Clone(request.Parent.Status.LoadBalancer.Ingress),
		func(entry networkingv1.IngressLoadBalancerIngress) bool { return source.Wrote(entry.Hostname) })
	response.Status = changedStatus(request.Parent, others)
	return response
}

func (c controller) source(request *request) *claim.Source {
	return &claim.Source{
		Settings:    c.settings,
		Now:         c.now(),
		Kind:        kind,
		Object:      &request.Parent.ObjectMeta,
		Attachments: request.Children,
		Related:     request.Related.Related,
		Unwritten:   c.unwritten,
		WithEvents:  request.Manages(conditions.Events),
	}
}

// servedPorts lists the ports that answer now.
func servedPorts(status *claim.Status) []networkingv1.IngressPortStatus {
	if !status.Served() || status.VIPService.Spec.Offer.Web == nil {
		return nil
	}
	var ports []networkingv1.IngressPortStatus
	web := status.VIPService.Spec.Offer.Web
	if web.HTTPS && status.VIPService.CertificateState() == v1alpha1.CertificateIssued {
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
