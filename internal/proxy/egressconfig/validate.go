package egressconfig

import (
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"tailscale.com/util/set"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

type socket struct {
	protocol corev1.Protocol
	port     int32
}

// usable returns the routes that a group can carry, oldest first. The binder
// grants no others, so this is only a backstop.
func usable(group string, routes []*v1alpha1.EgressRoute) []*v1alpha1.EgressRoute {
	routes = slices.Clone(routes)
	slices.SortStableFunc(routes, func(a, b *v1alpha1.EgressRoute) int {
		return a.CreationTimestamp.Compare(b.CreationTimestamp.Time)
	})
	taken := set.Set[socket]{}
	return slices.DeleteFunc(routes, func(route *v1alpha1.EgressRoute) bool {
		egress := route.Spec.Egress
		return route.Spec.ProxyGroup != group || egress == nil || len(validation.IsDNS1035Label(route.Name)) > 0 ||
			!validTarget(egress) || !reserve(taken, egress.Ports)
	})
}

func validTarget(egress *v1alpha1.Egress) bool {
	if egress.IP == "" {
		return len(validation.IsDNS1123Subdomain(egress.FQDN)) == 0
	}
	address, err := netip.ParseAddr(egress.IP)
	return err == nil && address.Zone() == "" && egress.FQDN == ""
}

// reserve takes the proxy ports of a route, if all are valid and free. Two
// routes on one port would send one tenant's traffic to the other's target.
func reserve(taken set.Set[socket], ports []v1alpha1.EgressPort) bool {
	onProxy, onService := set.Set[socket]{}, set.Set[socket]{}
	for _, port := range ports {
		if !validPort(port) || taken.Contains(socket{port.Protocol, port.ProxyPort}) {
			return false
		}
		onProxy.Add(socket{port.Protocol, port.ProxyPort})
		onService.Add(socket{port.Protocol, port.Number})
	}
	if len(ports) == 0 || len(onProxy) < len(ports) || len(onService) < len(ports) {
		return false
	}
	taken.AddSet(onProxy)
	return true
}

func validPort(port v1alpha1.EgressPort) bool {
	return (port.Protocol == corev1.ProtocolTCP || port.Protocol == corev1.ProtocolUDP) &&
		len(validation.IsValidPortNum(int(port.Number))) == 0 && len(validation.IsValidPortNum(int(port.ProxyPort))) == 0
}
