package vipservice

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// unattendedBackends returns the backends of an offer that is served although no
// source keeps it up to date. Their cluster IPs may pass to another tenant.
func unattendedBackends(spec *v1alpha1.VIPServiceSpec) []v1alpha1.Backend {
	if spec.Phase == v1alpha1.PhaseDraining {
		return spec.Backends()
	}
	return nil
}

// backendRule selects nothing for a name that is served as its holder asks.
func backendRule(spec *v1alpha1.VIPServiceSpec) webhook.Rule {
	var services []string
	for _, backend := range unattendedBackends(spec) {
		services = append(services, backend.Service)
	}
	return webhook.Named(corev1.SchemeGroupVersion.WithResource("services"), services...).In(spec.Holder.Namespace)
}

// changedBackends returns the present addresses of the unattended backends that
// have lost one that the offer holds.
func changedBackends(spec *v1alpha1.VIPServiceSpec, services webhook.Set[corev1.Service]) (changed []v1alpha1.Backend) {
	if services == nil {
		return nil // The cached rules are ones that ask for no Service.
	}
	for _, backend := range unattendedBackends(spec) {
		var present []string
		if service := services.Get(spec.Holder.Namespace, backend.Service); service != nil && service.Spec.ClusterIP != corev1.ClusterIPNone {
			present = service.Spec.ClusterIPs
		}
		if slices.ContainsFunc(backend.ClusterIPs, func(held string) bool { return !slices.Contains(present, held) }) {
			changed = append(changed, v1alpha1.Backend{Service: backend.Service, ClusterIPs: present})
		}
	}
	return changed
}
