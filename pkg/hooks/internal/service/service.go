// Package service makes the claim of a Service that is exposed on the tailnet or
// that points at a tailnet host, and reports on it in the Service's status.
package service

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/claim"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/conditions"
)

type request = webhook.Request[corev1.Service, claim.Attachments, claim.Related]

var kind = corev1.SchemeGroupVersion.WithKind("Service")

type controller struct {
	settings  settings.Settings
	now       func() time.Time
	unwritten *claim.Unwritten
	types     conditionTypes
}

// New returns the service controller.
func New(settings settings.Settings, now func() time.Time) webhook.Controller {
	c := controller{settings, now, &claim.Unwritten{}, newConditionTypes(settings)}
	return webhook.Hooks[corev1.Service, claim.Attachments, claim.Related]{
		Name:      "service",
		Style:     webhook.Decorator,
		Parent:    kind,
		Customize: c.customize,
		Sync:      c.sync,
		Finalize:  c.withdraw,
	}
}

// customize depends on identity alone: a Service has no generation, so its rules
// are not asked for again when it changes.
func (c controller) customize(service *corev1.Service) []webhook.Rule {
	return append([]webhook.Rule{
		webhook.WithLabel(v1alpha1.VIPServices, names.SourceLabel(service.UID)),
		webhook.Named(v1alpha1.EgressRoutes, names.EgressService(service.Namespace, service.Name)),
	}, claim.Rules(c.settings)...)
}

func (c controller) sync(ctx context.Context, request *request) webhook.Response {
	service, source := request.Parent, c.source(request)
	switch {
	case !source.NamesOurGroup():
		return c.withdraw(ctx, request)
	case isEgress(service):
		return c.syncEgress(service, source)
	case c.isLoadBalancer(service) || names.Normalize(service.Annotations[names.AnnotationExpose]) == "true":
		return c.syncExposed(service, source)
	default:
		return c.withdraw(ctx, request)
	}
}

// withdraw takes back our claim and our part of the status, and nothing else:
// the Service may be another controller's by now, or may never have been ours.
func (c controller) withdraw(_ context.Context, request *request) webhook.Response {
	source := c.source(request)
	response := source.Withdraw()
	if source.Touched() {
		response.Status = c.changedStatus(request.Parent, foreignEntries(request.Parent, source))
	}
	return response
}

func (c controller) source(request *request) *claim.Source {
	return &claim.Source{
		Settings:    c.settings,
		Now:         c.now(),
		Kind:        kind,
		Object:      &request.Parent.ObjectMeta,
		Attachments: request.Children,
		Related:     request.Related,
		Unwritten:   c.unwritten,
		WithEvents:  request.Manages(conditions.Events),
	}
}

// foreignEntries returns the load balancer entries that we did not write.
func foreignEntries(service *corev1.Service, source *claim.Source) []corev1.LoadBalancerIngress {
	return slices.DeleteFunc(slices.Clone(service.Status.LoadBalancer.Ingress),
		func(entry corev1.LoadBalancerIngress) bool { return source.Wrote(entry.Hostname) })
}

// changedStatus returns the status with these load balancer entries, and with
// these as our only conditions. It returns nil, which leaves the status alone,
// if that is how it is already.
func (c controller) changedStatus(service *corev1.Service, entries []corev1.LoadBalancerIngress, ours ...metav1.Condition) any {
	kept := slices.DeleteFunc(slices.Clone(service.Status.Conditions), func(old metav1.Condition) bool {
		return c.types.has(old.Type) && !slices.ContainsFunc(ours, func(next metav1.Condition) bool { return next.Type == old.Type })
	})
	status := corev1.ServiceStatus{
		LoadBalancer: corev1.LoadBalancerStatus{Ingress: entries},
		Conditions:   conditions.Merge(kept, service.Generation, c.now(), ours...),
	}
	if equality.Semantic.DeepEqual(status, service.Status) {
		return nil
	}
	return status
}
