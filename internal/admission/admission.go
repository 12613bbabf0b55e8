// Package admission is the mutating admission webhook for Services. A Metacontroller hook
// cannot write its parent's spec, so the two changes that a Service's spec needs are made
// while the API server admits it. Each is decided from the request alone.
package admission

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/asks"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// Change sets one field of a Service's spec. A nil Value clears it.
type Change struct {
	Field string
	Value any
}

// notForExternalName are the fields that an ExternalName Service may not have, or has no use for.
var notForExternalName = []string{
	"selector", "clusterIP", "clusterIPs", "ipFamilies", "ipFamilyPolicy", "externalTrafficPolicy",
	"allocateLoadBalancerNodePorts", "loadBalancerClass", "loadBalancerSourceRanges", "healthCheckNodePort",
}

// Changes returns what to change in a Service that is being written. On creation, stored is an empty Service.
func Changes(service, stored *corev1.Service, config settings.Settings) []Change {
	switch {
	case !asks.Service(service, config):
		return nil
	case pointsAtTheTailnet(service, config):
		return leadToProxies(service, stored)
	case wouldGetNodePorts(service, stored, config):
		return []Change{{"allocateLoadBalancerNodePorts", false}}
	default:
		return nil
	}
}

// pointsAtTheTailnet reports whether the service hook treats a Service that asks for the tailnet as an egress Service.
func pointsAtTheTailnet(service *corev1.Service, config settings.Settings) bool {
	if names.Normalize(service.Annotations[names.AnnotationProxyGroup]) != "" {
		return asks.Egress(service) && service.Spec.Type == corev1.ServiceTypeExternalName
	}
	// One that names no group may be of any type, as under the stock operator.
	return config.ServesUngrouped() && !asks.Exposed(service, config)
}

// leadToProxies copies the target that the service hook has noted into the spec.
func leadToProxies(service, stored *corev1.Service) []Change {
	// kubectl replace drops the annotation, and the hook takes a moment to put it back.
	target := cmp.Or(service.Annotations[names.AnnotationExternalName], targetInUse(stored))
	if target == "" {
		return nil
	}
	var changes []Change
	if service.Spec.ExternalName != target {
		changes = append(changes, Change{"externalName", target})
	}
	if service.Spec.Type != corev1.ServiceTypeExternalName {
		changes = append(changes, Change{"type", string(corev1.ServiceTypeExternalName)})
		for _, field := range notForExternalName {
			changes = append(changes, Change{field, nil})
		}
	}
	return changes
}

func targetInUse(service *corev1.Service) string {
	if target := service.Annotations[names.AnnotationExternalName]; target == service.Spec.ExternalName {
		return target
	}
	return ""
}

// wouldGetNodePorts reports whether a load balancer of ours is about to get its first NodePorts without naming one.
// The API server fills in allocateLoadBalancerNodePorts before admission, so true is no sign that anyone asked.
// Beside the stock operator, the request does not tell whose the Service is.
func wouldGetNodePorts(service, stored *corev1.Service, config settings.Settings) bool {
	allocates := *cmp.Or(service.Spec.AllocateLoadBalancerNodePorts, new(true))
	return asks.LoadBalancer(service, config) && allocates && !config.BesideStock() && !hasNodePort(service) && !hasNodePort(stored)
}

func hasNodePort(service *corev1.Service) bool {
	return slices.ContainsFunc(service.Spec.Ports, func(port corev1.ServicePort) bool { return port.NodePort != 0 })
}
