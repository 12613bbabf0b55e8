package binder

import (
	"cmp"
	"hash/crc32"
	"reflect"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/egressconfig"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

var egressRouteType = webhook.TypeMeta(v1alpha1.GroupVersion, "EgressRoute")

// bindEgress returns an EgressRoute for each egress claim, and the restored ones that still wait for theirs.
func (f *facts) bindEgress(claims []*claim, budget *budget, later *followUp) (routes []*v1alpha1.EgressRoute) {
	ports, claimed := newPortIndex(f.records.EgressRoutes), map[string]bool{}
	for _, c := range claims {
		route := &v1alpha1.EgressRoute{TypeMeta: egressRouteType, ObjectMeta: f.owner.recordMeta(c.routeName())}
		var current v1alpha1.EgressRouteSpec
		if observed := f.records.EgressRoutes[route.Name]; observed != nil {
			current = observed.Spec
		}
		route.Spec = f.routeSpec(route.Name, &current, c, ports, budget)
		route.Labels[names.SourceLabel(c.source.UID)] = ""
		if g, _ := f.groups.find(route.Spec.ProxyGroup, tailscale.TypeEgress); g != nil && route.Spec.Egress != nil {
			route.Labels[names.GroupLabel(g.Name)] = ""
			describeEgress(route, &current, g)
		}
		routes = append(routes, route)
		claimed[route.Name] = true
	}
	for _, route := range f.records.EgressRoutes.Sorted() {
		if !claimed[route.Name] && f.awaitsClaim(route, later) {
			routes = append(routes, f.keptRoute(route))
		}
	}
	return routes
}

// awaitsClaim gives the Service of a restored route a little time to claim it
// again, so that the route keeps its ports and its cluster IP.
func (f *facts) awaitsClaim(route *v1alpha1.EgressRoute, later *followUp) bool {
	spec := &route.Spec
	tenant := f.rules.For(spec.Holder.Namespace)
	return (f.owner.restored(route) || route.Annotations[names.AnnotationKeptUntil] != "") &&
		spec.Egress != nil &&
		cmp.Or(tenant.CheckGroup(tailscale.TypeEgress, spec.ProxyGroup), tenant.CheckEgress(spec.Egress, spec.Egress)) == nil &&
		later.waitUntil(f.keptUntil(route, f.settings.DrainTimeout))
}

func (f *facts) keptRoute(observed *v1alpha1.EgressRoute) *v1alpha1.EgressRoute {
	route := &v1alpha1.EgressRoute{TypeMeta: egressRouteType, ObjectMeta: f.owner.recordMeta(observed.Name), Spec: observed.Spec}
	route.Annotations = map[string]string{names.AnnotationKeptUntil: f.keptUntil(observed, f.settings.DrainTimeout).Format(time.RFC3339)}
	route.Labels[names.GroupLabel(route.Spec.ProxyGroup)] = ""
	route.Spec.Holder = f.holderOf(observed, route.Spec.Holder)
	return route
}

// routeSpec returns the route that serves a claim. If the claim cannot be served as it
// stands, it says why, and what both it and the present route ask for goes on if policy allows.
func (f *facts) routeSpec(
	name string, current *v1alpha1.EgressRouteSpec, c *claim, ports *portIndex, budget *budget,
) v1alpha1.EgressRouteSpec {
	next := v1alpha1.EgressRouteSpec{Holder: c.source, ProxyGroup: c.ProxyGroup, Private: f.rules.LimitEgress()}
	from, common := f.groups[current.ProxyGroup], current.Egress.Common(c.Egress)
	mayStay := common != nil && f.checkPolicies(c, current.ProxyGroup) == nil && (!c.defaulted || from == nil || from.mayBeDefault())

	to, problem := f.groups.find(c.ProxyGroup, tailscale.TypeEgress)
	problem = cmp.Or(f.checkPolicies(c, c.ProxyGroup), problem)
	if problem == nil && mayStay && from != nil && from != to {
		problem = to.NotReady
	}
	if problem == nil {
		next.Egress, problem = ports.assign(name, c.ProxyGroup, c.Egress)
	}
	if problem == nil && (next.ProxyGroup != current.ProxyGroup || !reflect.DeepEqual(next.Egress, current.Egress)) {
		problem = budget.replace(c, routeCost(current), routeCost(&next))
	}
	switch next.Problem = problem; {
	case problem == nil:
		ports.add(name, &next)
	case mayStay:
		next.ProxyGroup, next.Egress = current.ProxyGroup, common
	default:
		next.Egress = nil
		return next
	}
	next.Unmatched = f.rules.For(c.source.Namespace).Unmatched
	return next
}

// describeEgress adds what the proxies say about a route. Until the group has sent its list, what was last said stands.
func describeEgress(route *v1alpha1.EgressRoute, current *v1alpha1.EgressRouteSpec, g *group) {
	spec, state := &route.Spec, g.routes[route.Name]
	if !g.reported && current.ProxyGroup == g.Name {
		state = v1alpha1.RouteState{Egress: current.Egress.Digest(), Ready: current.ReadyReplicas}
	}
	if state.Egress != spec.Egress.Digest() {
		state = v1alpha1.RouteState{}
	}
	if spec.Replicas, spec.ReadyReplicas = g.Replicas, state.Ready; state.Ready == 0 {
		spec.Problem = cmp.Or(spec.Problem, state.Problem, g.NotReady)
	}
}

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
