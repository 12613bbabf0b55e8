// Package service makes the claim of a Service that is exposed on the tailnet or
// that points at a tailnet host, and reports on it in the Service's status.
package service

import (
	"cmp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/asks"
	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/claim"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/conditions"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/ignored"
)

// Kind returns the row of Services in the table of sources. A Service has no generation, so its rules
// are not asked for again when it changes, and it has none of its own.
func Kind(config settings.Settings, now func() time.Time) claim.Kind {
	read := func(service *corev1.Service, config settings.Settings) claim.Object {
		return object{service, config, newConditionTypes(config)}
	}
	return claim.NewKind(kinds.Service, config, now, read, func(*corev1.Service) []webhook.Rule { return []webhook.Rule{} })
}

type object struct {
	service  *corev1.Service
	settings settings.Settings
	types    conditionTypes
}

func (o object) Asks() bool     { return asks.Service(o.service, o.settings) }
func (o object) Digest() string { return asks.ServiceDigest(o.service) }

// Read reads a Service, and refuses what must not be served.
func (o object) Read(_ *claim.Source, onDevice bool) (desired claim.Desired) {
	switch {
	case onDevice:
		desired = o.readDevice()
	case asks.Egress(o.service):
		desired = readEgress(o.service)
	default:
		desired = o.readExposed()
	}
	var groupOnly []string
	if onDevice && asks.Exposed(o.service, o.settings) {
		groupOnly = []string{names.AnnotationTCPForward} // A device passes every port on.
	}
	protection := ignored.ProtectionOf(&o.service.ObjectMeta, o.service.Spec.LoadBalancerSourceRanges, groupOnly...)
	desired.Refused = cmp.Or(protection.Refusal, desired.Refused)
	desired.Warnings = append(desired.Warnings, o.openNodePorts())
	return desired
}

func (o object) Report(source *claim.Source, result *claim.Result) (response webhook.Response) {
	status := &claim.Status{Verdict: v1alpha1.Verdict{Problem: result.Invalid}}
	if len(result.Claims) > 0 {
		status = result.Claims[0]
	}
	var kind string
	switch {
	case source.WantsDevice():
		response, kind = o.reportDevice(source, result, status), conditionProxyReady
	case asks.Egress(o.service):
		response, kind = o.reportEgress(source, result, status), o.types.egressReady
	default:
		response, kind = o.reportExposed(source, result, status), o.types.configured
	}
	if status.Unknown() && result.Invalid == nil && meta.IsStatusConditionTrue(o.service.Status.Conditions, kind) &&
		!slices.ContainsFunc(o.service.Status.LoadBalancer.Ingress, func(entry corev1.LoadBalancerIngress) bool {
			return status.Exposure.Spec.Offer != nil && !strings.HasPrefix(entry.Hostname, status.Exposure.Spec.Subject()+".")
		}) {
		response.Status = nil // What was served still is, for all that is known.
	}
	return response
}

func (o object) Withdrawn(source *claim.Source) any {
	if !source.Touched() {
		return nil
	}
	return o.changedStatus(source, o.foreignEntries(source))
}

// foreignEntries returns the load balancer entries that we did not write.
func (o object) foreignEntries(source *claim.Source) []corev1.LoadBalancerIngress {
	return slices.DeleteFunc(slices.Clone(o.service.Status.LoadBalancer.Ingress),
		func(entry corev1.LoadBalancerIngress) bool { return source.Wrote(entry.Hostname, entry.IP) })
}

// changedStatus returns the status with these load balancer entries, and with
// these as our only conditions. It returns nil, which leaves the status alone,
// if that is how it is already.
func (o object) changedStatus(source *claim.Source, entries []corev1.LoadBalancerIngress, ours ...metav1.Condition) any {
	kept := slices.DeleteFunc(slices.Clone(o.service.Status.Conditions), func(old metav1.Condition) bool {
		return o.types.has(old.Type) && !slices.ContainsFunc(ours, func(next metav1.Condition) bool { return next.Type == old.Type })
	})
	status := corev1.ServiceStatus{
		LoadBalancer: corev1.LoadBalancerStatus{Ingress: entries},
		Conditions:   conditions.Merge(kept, o.service.Generation, source.Now, ours...),
	}
	if equality.Semantic.DeepEqual(status, o.service.Status) {
		return nil
	}
	return status
}

// conditionTypes are the conditions that we write on Services.
type conditionTypes struct {
	valid, configured                          string
	egressValid, egressConfigured, egressReady string
	// proxyReady is empty beside the stock operator, whose condition it then is.
	proxyReady string
}

func newConditionTypes(config settings.Settings) conditionTypes {
	// The stock operator rewrites its egress conditions on every Service whose
	// group it cannot find, so beside it ours need other names.
	egress, proxyReady := "TailscaleEgressSvc", conditionProxyReady
	if config.BesideStock() {
		egress, proxyReady = "TailsyncerEgressSvc", ""
	}
	return conditionTypes{
		valid:            "TailscaleIngressSvcValid",
		configured:       "TailscaleIngressSvcConfigured",
		egressValid:      egress + "Valid",
		egressConfigured: egress + "Configured",
		egressReady:      egress + "Ready",
		proxyReady:       proxyReady,
	}
}

func (t conditionTypes) has(conditionType string) bool {
	return slices.Contains([]string{t.valid, t.configured, t.egressValid, t.egressConfigured, t.egressReady, t.proxyReady}, conditionType)
}
