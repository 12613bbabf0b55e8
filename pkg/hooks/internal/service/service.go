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

	"github.com/tailsyncer/tailsyncer/internal/api/asks"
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
	// ungrouped is set in the controller of the Services that name no group.
	ungrouped bool
}

// New returns the controller of the Services that name a group.
func New(settings settings.Settings, now func() time.Time) webhook.Controller {
	return controller{settings: settings, now: now}.hooks("service")
}

// NewUngrouped returns the controller of those that name none.
func NewUngrouped(settings settings.Settings, now func() time.Time) webhook.Controller {
	return controller{settings: settings, now: now, ungrouped: true}.hooks("ungroupedservice")
}

func (c controller) hooks(name string) webhook.Controller {
	c.unwritten, c.types = &claim.Unwritten{}, newConditionTypes(c.settings)
	return webhook.Hooks[corev1.Service, claim.Attachments, claim.Related]{
		Name:      name,
		Style:     webhook.Decorator,
		Parent:    kind,
		Customize: c.customize,
		Sync:      c.sync,
		Finalize:  c.finalize,
	}
}

// customize depends on identity alone: a Service has no generation, so its rules
// are not asked for again when it changes.
func (c controller) customize(service *corev1.Service) []webhook.Rule {
	rules := []webhook.Rule{
		webhook.WithLabel(v1alpha1.VIPServices, names.SourceLabel(service.UID)),
		webhook.Named(v1alpha1.EgressRoutes, names.EgressService(service.Namespace, service.Name)),
	}
	if c.ungrouped {
		rules = append(rules, claim.DeviceRule(kind.Kind, &service.ObjectMeta))
	}
	return append(rules, claim.Rules(c.settings)...)
}

func (c controller) sync(_ context.Context, request *request) webhook.Response {
	service, source := request.Parent, c.source(request)
	switch {
	case !source.InCharge():
		return c.withdraw(service, source)
	case source.WantsDevice():
		return c.syncDevice(service, source)
	case asks.Egress(service):
		return c.syncEgress(service, source)
	default:
		return c.syncExposed(service, source)
	}
}

// finalize is also called for a Service that has lost only the marker's label, as
// to kubectl replace. The answer puts that back.
func (c controller) finalize(ctx context.Context, request *request) webhook.Response {
	if c.ungrouped {
		return c.sync(ctx, request)
	}
	return c.withdraw(request.Parent, c.source(request))
}

// withdraw takes back our claim and our part of the status, and nothing else:
// the Service may be another controller's by now, or may never have been ours.
func (c controller) withdraw(service *corev1.Service, source *claim.Source) webhook.Response {
	response := source.Withdraw(c.reader(service))
	if source.Touched() && !source.HandedOver() {
		response.Status = c.changedStatus(service, foreignEntries(service, source))
	}
	return response
}

func (c controller) source(request *request) *claim.Source {
	source := c.sourceOf(request.Parent, request.Related)
	source.Now, source.Ungrouped, source.Attachments = c.now(), c.ungrouped, request.Children
	source.Unwritten, source.WithEvents = c.unwritten, request.Manages(conditions.Events)
	source.Digest = asks.ServiceDigest(request.Parent)
	return source
}

// foreignEntries returns the load balancer entries that we did not write.
func foreignEntries(service *corev1.Service, source *claim.Source) []corev1.LoadBalancerIngress {
	return slices.DeleteFunc(slices.Clone(service.Status.LoadBalancer.Ingress),
		func(entry corev1.LoadBalancerIngress) bool {
			return source.Wrote(entry.Hostname) || source.IsOurDevice(entry.IP)
		})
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
