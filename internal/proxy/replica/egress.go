package replica

import (
	"maps"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"tailscale.com/kube/egressservices"
	"tailscale.com/net/tsaddr"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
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

// RoutesOtherEgress reports whether the replica still has the rules of a route other than the given ones.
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

// viaName is the first label of a 4via6 name: an IPv4 address with dashes, and a site's ID.
var viaName = regexp.MustCompile(`^(\d+-\d+-\d+-\d+)-via-([^.]+)`)

// TargetAddress returns the one address of an egress target that is an address or a 4via6 name.
// Any other name has both families, and gives the zero value.
func TargetAddress(ip, fqdn string) netip.Addr {
	parts := viaName.FindStringSubmatch(fqdn)
	if parts == nil {
		address, _ := netip.ParseAddr(ip)
		return address
	}
	host, hostErr := netip.ParseAddr(strings.ReplaceAll(parts[1], "-", "."))
	site, siteErr := strconv.ParseUint(parts[2], 0, 32)
	if hostErr != nil || siteErr != nil {
		return netip.Addr{}
	}
	via, _ := tsaddr.MapVia(uint32(site), netip.PrefixFrom(host, host.BitLen())) // It fails only for an IPv6 host.
	return via.Addr()
}

// CannotReach says why the way that a running replica is set up keeps it from an
// egress target, or returns nil. The proxy itself would install the rules and
// report success.
func (r *Replica) CannotReach(egress *v1alpha1.Egress) *v1alpha1.Problem {
	if problem := r.CannotRoute(egress.IP, egress.FQDN); problem != nil {
		return problem
	}
	ipv4, ipv6 := r.PodIPs()
	if !r.Live() || ipv4+ipv6 == "" || r.Carries(egress, corev1.IPv4Protocol) || r.Carries(egress, corev1.IPv6Protocol) {
		return nil
	}
	return v1alpha1.Problemf(reasons.FamilyNotCarried,
		"the target can be reached over IPv6 only, which the proxies cannot carry in iptables mode; "+
			"use IPv4, or have an administrator set TS_DEBUG_FIREWALL_MODE=nftables in the group's ProxyClass")
}

// CannotRoute is the part of [Replica.CannotReach] that holds for a dedicated proxy
// too, which translates a whole address.
func (r *Replica) CannotRoute(ip, fqdn string) *v1alpha1.Problem {
	target := TargetAddress(ip, fqdn)
	ipv4, ipv6 := r.PodIPs()
	if !r.Live() || ipv4+ipv6 == "" {
		return nil
	}
	switch {
	case fqdn != "" && names.UnderTSNet(r.Suffix()) && !names.UnderTSNet(fqdn):
		return v1alpha1.Problemf(reasons.TargetUnresolved,
			"%s is no name on this tailnet; give a full MagicDNS name, such as db.%s", fqdn, r.Suffix())
	case behindSubnetRouter(target) && r.prefs().refusesRoutes:
		return v1alpha1.Problemf(reasons.RoutesNotAccepted,
			"%s is behind a subnet router, and the proxies do not accept routes; set spec.tailscale.acceptRoutes: true in their ProxyClass", target)
	case target.Is4() && ipv4 == "":
		return v1alpha1.Problemf(reasons.FamilyNotCarried,
			"the proxies' Pods have no IPv4 address, so they cannot reach %s; give the host's name or IPv6 address", target)
	case tsaddr.TailscaleViaRange().Contains(target) && ipv6 == "":
		return v1alpha1.Problemf(reasons.FamilyNotCarried,
			"the 4via6 target %s is an IPv6 address, and the proxies' Pods have none; give the host's IPv4 address and a route to it", target)
	case target.Is6() && ipv6 == "":
		return v1alpha1.Problemf(reasons.FamilyNotCarried,
			"the proxies' Pods have no IPv6 address, so they cannot reach %s; give the host's name or IPv4 address", target)
	default:
		return nil
	}
}

// behindSubnetRouter is true of a 4via6 address too, although that is in the tailnet's range.
func behindSubnetRouter(target netip.Addr) bool {
	return target.IsValid() && (!tsaddr.IsTailscaleIP(target) || tsaddr.TailscaleViaRange().Contains(target))
}

// Carries reports whether the replica can take connections of one family to a target.
func (r *Replica) Carries(egress *v1alpha1.Egress, family corev1.IPFamily) bool {
	target := TargetAddress(egress.IP, egress.FQDN)
	ipv4, ipv6 := r.PodIPs()
	if family == corev1.IPv4Protocol {
		return ipv4 != "" && !target.Is6()
	}
	// With iptables, the proxy's rule takes the port for a part of an IPv6
	// address, and connections hang.
	return ipv6 != "" && !target.Is4() && mayUseNftables(r.Pod)
}

func mayUseNftables(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Spec.Containers, func(container corev1.Container) bool {
		return slices.ContainsFunc(container.Env, func(variable corev1.EnvVar) bool {
			return variable.Name == "TS_DEBUG_FIREWALL_MODE" && (variable.Value == "nftables" || variable.Value == "auto")
		})
	})
}
