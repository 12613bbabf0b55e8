package replica

import (
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"tailscale.com/net/tsaddr"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// CannotReach says why the way that a running replica is set up keeps it from an
// egress target, or returns nil. The proxy itself would install the rules and
// report success.
func (r *Replica) CannotReach(egress *v1alpha1.Egress) *v1alpha1.Problem {
	if problem := r.CannotRoute(egress.IP); problem != nil {
		return problem
	}
	if ipv4, ipv6 := r.PodIPs(); !r.Live() || ipv4+ipv6 == "" || r.Carries(egress, corev1.IPv4Protocol) || r.Carries(egress, corev1.IPv6Protocol) {
		return nil
	}
	return v1alpha1.Problemf(reasons.FamilyNotCarried,
		"the target can be reached over IPv6 only, which the proxies cannot carry in iptables mode; set TS_DEBUG_FIREWALL_MODE=nftables in the group's ProxyClass, or use IPv4")
}

// CannotRoute is the part of [Replica.CannotReach] that holds for a dedicated proxy
// too, which translates a whole address.
func (r *Replica) CannotRoute(targetIP string) *v1alpha1.Problem {
	ipv4, ipv6 := r.PodIPs()
	if !r.Live() || ipv4+ipv6 == "" {
		return nil
	}
	target, _ := netip.ParseAddr(targetIP) // A target that is a name has both families.
	switch {
	case behindSubnetRouter(target) && r.prefs().refusesRoutes:
		return v1alpha1.Problemf(reasons.RoutesNotAccepted,
			"%s is behind a subnet router, and the proxies do not accept routes; set spec.tailscale.acceptRoutes: true in their ProxyClass", target)
	case target.Is4() && ipv4 == "":
		return v1alpha1.Problemf(reasons.FamilyNotCarried, "the proxies' Pods have no IPv4 address, so they cannot reach %s; give the host's name or IPv6 address", target)
	case target.Is6() && ipv6 == "":
		return v1alpha1.Problemf(reasons.FamilyNotCarried, "the proxies' Pods have no IPv6 address, so they cannot reach %s; give the host's name or IPv4 address", target)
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
	target, _ := netip.ParseAddr(egress.IP)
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
