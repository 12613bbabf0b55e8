package claim

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// DeviceRule selects the DedicatedProxy of an object.
func DeviceRule(kind string, object *metav1.ObjectMeta) webhook.Rule {
	return webhook.Named(v1alpha1.DedicatedProxies, names.DedicatedProxy(kind, object.Namespace, object.Name))
}

// Device returns the part of a device that Ingresses and Services set alike.
func (a *Annotations) Device(labels map[string]string, config settings.Settings) *v1alpha1.Device {
	class := cmp.Or(names.Normalize(labels[names.KeyProxyClass]), a.Get(names.KeyProxyClass))
	return &v1alpha1.Device{Tags: a.tags(config.DefaultTags), ProxyClass: class}
}

func (s *Source) proxyName() string {
	return names.DedicatedProxy(s.Kind.Kind, s.Object.Namespace, s.Object.Name)
}

// proxy returns the object's DedicatedProxy, or nil.
func (s *Source) proxy() *v1alpha1.DedicatedProxy {
	proxy := s.DedicatedProxies[s.proxyName()]
	if proxy == nil || proxy.Spec.Holder.UID != s.Object.UID {
		return nil
	}
	return proxy
}

// IsOurDevice reports whether a name or an address in the object's status is its dedicated proxy's.
func (s *Source) IsOurDevice(nameOrAddress string) bool {
	proxy := s.proxy()
	return proxy != nil && nameOrAddress != "" && (nameOrAddress == proxy.Status.FQDN || slices.Contains(proxy.Status.Addresses, nameOrAddress))
}

// Carried reports whether a dedicated proxy carries the claim's traffic.
func (s *Status) Carried() bool {
	return s.Proxy != nil && s.Proxy.Spec.Runs() && len(s.Proxy.Status.PodIPs) > 0
}

func (s *Status) readProxy(proxy *v1alpha1.DedicatedProxy) {
	if s.Unanswered = proxy == nil; s.Unanswered {
		return
	}
	if proxy.DeletionTimestamp != nil {
		s.Problem = cmp.Or(deletionProblem(proxy), s.Problem)
		return
	}

	s.Proxy = proxy
	switch ready := meta.FindStatusCondition(proxy.Status.Conditions, v1alpha1.ConditionReady); {
	case !proxy.Spec.Runs():
		s.Problem = cmp.Or(proxy.Spec.Problem, s.Problem)
	case ready == nil || ready.Reason == reasons.ProxyStopped:
	case ready.Status == metav1.ConditionTrue:
		s.Problem = nil
	default:
		s.Problem, s.since = &v1alpha1.Problem{Reason: ready.Reason, Message: ready.Message}, ready.LastTransitionTime.Time
	}
}

// proxyWarnings returns what the holder of a proxy that runs should know of it.
func proxyWarnings(proxy *v1alpha1.DedicatedProxy) []*v1alpha1.Problem {
	if proxy == nil || !proxy.Spec.Runs() {
		return nil
	}
	warnings := []*v1alpha1.Problem{proxy.Spec.Problem, proxy.Spec.Unmatched, proxy.Spec.CertificateLimit}
	for i := range proxy.Status.Warnings {
		warnings = append(warnings, &proxy.Status.Warnings[i])
	}
	return warnings
}

// deletionProblem says what keeps a terminating DedicatedProxy from going, or returns nil.
func deletionProblem(proxy *v1alpha1.DedicatedProxy) *v1alpha1.Problem {
	ready := meta.FindStatusCondition(proxy.Status.Conditions, v1alpha1.ConditionReady)
	if proxy.DeletionTimestamp == nil || ready == nil || ready.Status == metav1.ConditionTrue || reasons.IsProgress(ready.Reason) {
		return nil
	}
	return v1alpha1.Problemf(ready.Reason, "the device cannot be deleted yet: %s", ready.Message)
}
