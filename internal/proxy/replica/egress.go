package replica

import (
	"maps"
	"strings"

	"tailscale.com/kube/egressservices"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// RoutesEgress reports whether the replica should be an endpoint of a route: it
// is ready, has the route's rules in place, knows where the target is, and can
// reach it.
func (r *Replica) RoutesEgress(route *v1alpha1.EgressRoute) bool {
	applied := r.appliedEgress(route)
	return r.Ready() && applied != nil && len(applied.TailnetTargetIPs) > 0 && r.CannotReach(route.Spec.Egress) == nil
}

// CannotResolve reports whether the replica has seen a route, but found no
// tailnet host of that name.
func (r *Replica) CannotResolve(route *v1alpha1.EgressRoute) bool {
	applied := r.appliedEgress(route)
	return applied != nil && len(applied.TailnetTargetIPs) == 0
}

// RoutesOtherEgress reports whether the replica still has the rules of a route that is not among some.
func (r *Replica) RoutesOtherEgress(routes []*v1alpha1.EgressRoute) bool {
	applied := maps.Clone(r.egress().Services)
	for _, route := range routes {
		delete(applied, route.Name)
	}
	return r.Live() && len(applied) > 0
}

// appliedEgress returns the replica's report on a route, if it is about this Pod
// and the route's current target and ports.
func (r *Replica) appliedEgress(route *v1alpha1.EgressRoute) *egressservices.ServiceStatus {
	status, want := r.egress(), route.Spec.Egress
	applied := status.Services[route.Name]
	if want == nil || applied == nil || !r.reportsOwnIPs(status.PodIPv4, status.PodIPv6) {
		return nil
	}
	if applied.TailnetTarget != (egressservices.TailnetTarget{IP: want.IP, FQDN: want.FQDN}) {
		return nil
	}

	wanted, got := egressservices.PortMaps{}, egressservices.PortMaps{}
	for _, port := range want.Ports {
		wanted[egressservices.PortMap{
			Protocol:   string(port.Protocol),
			MatchPort:  uint16(port.ProxyPort),
			TargetPort: uint16(port.Number),
		}] = struct{}{}
	}
	for port := range applied.Ports {
		port.Protocol = strings.ToUpper(port.Protocol)
		got[port] = struct{}{}
	}
	if !maps.Equal(wanted, got) {
		return nil
	}
	return applied
}
