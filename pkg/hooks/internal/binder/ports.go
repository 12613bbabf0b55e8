package binder

import (
	"hash/crc32"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/egressconfig"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// The ports on which a group's Pods take egress traffic. The group's budget usually runs out before they do.
const (
	firstProxyPort = egressconfig.FirstPort
	proxyPortCount = egressconfig.LastPort - egressconfig.FirstPort + 1
)

// portIndex tells which port of which route each proxy port stands for. It is
// built from the EgressRoutes on each sync.
type portIndex struct {
	users    map[proxyPort]routePort
	assigned map[routePort]int32
}

type proxyPort struct {
	group  string
	number int32
}

type routePort struct {
	group, route string
	number       int32
	protocol     corev1.Protocol
}

// newPortIndex indexes the routes. If a stale view once gave two of them the same
// port, the older keeps it and the other is assigned a new one.
func newPortIndex(routes webhook.Set[v1alpha1.EgressRoute]) *portIndex {
	index := &portIndex{map[proxyPort]routePort{}, map[routePort]int32{}}
	oldestFirst := routes.Sorted()
	slices.SortStableFunc(oldestFirst, func(a, b *v1alpha1.EgressRoute) int {
		return a.CreationTimestamp.Compare(b.CreationTimestamp.Time)
	})
	for _, route := range oldestFirst {
		index.add(route.Name, &route.Spec)
	}
	return index
}

// add records the ports of a route, but for those that another has.
func (x *portIndex) add(route string, spec *v1alpha1.EgressRouteSpec) {
	if spec.Egress == nil {
		return
	}
	for _, port := range spec.Egress.Ports {
		key, user := proxyPort{spec.ProxyGroup, port.ProxyPort}, routePort{spec.ProxyGroup, route, port.Number, port.Protocol}
		if _, taken := x.users[key]; !taken && port.ProxyPort != 0 {
			x.users[key], x.assigned[user] = user, port.ProxyPort
		}
	}
}

// assign returns the egress with a proxy port for each of its ports: the one
// that it has, or a free one. The search starts at a place that depends on the
// route, so that a port just given up is seldom the next one taken.
func (x *portIndex) assign(route, group string, wanted *v1alpha1.Egress) (*v1alpha1.Egress, *v1alpha1.Problem) {
	egress := *wanted
	egress.Ports = slices.Clone(wanted.Ports)
	start, tried := int32(crc32.ChecksumIEEE([]byte(route))%proxyPortCount), int32(0)

	for i := range egress.Ports {
		port := &egress.Ports[i]
		port.ProxyPort = x.assigned[routePort{group, route, port.Number, port.Protocol}]
		for ; port.ProxyPort == 0; tried++ {
			if tried == proxyPortCount {
				return nil, v1alpha1.Problemf(reasons.PortsExhausted,
					"ProxyGroup %q has too few of its %d ports left for spec.ports; list fewer, or use another group", group, proxyPortCount)
			}
			candidate := firstProxyPort + (start+tried)%proxyPortCount
			if _, taken := x.users[proxyPort{group, candidate}]; !taken {
				port.ProxyPort = candidate
			}
		}
	}
	return &egress, nil
}
