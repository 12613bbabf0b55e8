package egressconfig

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
)

// The binder takes the ports of routes from this range, which is the stock operator's.
const (
	FirstPort = 10000
	LastPort  = 29999
)

// audiences says who may use each route, or returns nil if anyone may use any.
//
// A port of the routes' range is closed unless it is listed, so a new private
// route is closed before the policy knows of it. Each route's port is listed alone,
// because some network plugins ignore ranges.
func (g Group) audiences(routes []*v1alpha1.EgressRoute) []workload.Audience {
	if !slices.ContainsFunc(routes, func(route *v1alpha1.EgressRoute) bool { return route.Spec.Private }) && !g.stillGuards(routes) {
		return nil
	}
	first, last := int32(FirstPort), int32(LastPort)
	byNamespace := map[string][]networkingv1.NetworkPolicyPort{}
	for _, route := range routes {
		var namespace string
		if route.Spec.Private {
			namespace = route.Spec.Holder.Namespace
		}
		for _, port := range route.Spec.Egress.Ports {
			byNamespace[namespace] = append(byNamespace[namespace], workload.Port(port.Protocol, port.ProxyPort))
			first, last = min(first, port.ProxyPort), max(last, port.ProxyPort)
		}
	}
	byNamespace[""] = append(byNamespace[""], udpOutside(first, last)...)

	var audiences []workload.Audience
	for _, namespace := range slices.Sorted(maps.Keys(byNamespace)) {
		if ports := byNamespace[namespace]; len(ports) > 0 {
			audiences = append(audiences, workload.Audience{Namespace: namespace, Ports: ports})
		}
	}
	return audiences
}

// stillGuards reports whether the policy must outlive the last private route,
// because a replica has yet to stop forwarding a route that is gone.
func (g Group) stillGuards(routes []*v1alpha1.EgressRoute) bool {
	return g.Guarded && slices.ContainsFunc(g.Replicas, func(proxy *replica.Replica) bool { return proxy.RoutesOtherEgress(routes) })
}

// udpOutside leaves room for WireGuard, whose port is random.
func udpOutside(first, last int32) (ports []networkingv1.NetworkPolicyPort) {
	for _, span := range [][2]int32{{1, first - 1}, {last + 1, 65535}} {
		if span[0] <= span[1] {
			port := workload.Port(corev1.ProtocolUDP, span[0])
			port.EndPort = &span[1]
			ports = append(ports, port)
		}
	}
	return ports
}

// awaitsGuard reports whether a new private route must wait for the NetworkPolicy. One that runs already goes on.
func (g Group) awaitsGuard(route *v1alpha1.EgressRoute) bool {
	return route.Spec.Private && !g.Guarded && g.Services.Get(g.Namespace, route.Name) == nil
}
