package binder

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// bindEgress adds an EgressRoute for each egress claim.
func (p *planner) bindEgress(claims []*claim) {
	ports, claimed := newPortIndex(p.observed.EgressRoutes), map[string]bool{}
	for _, c := range egressClaims(claims) {
		route := &v1alpha1.EgressRoute{TypeMeta: egressRouteType, ObjectMeta: p.owner.childMeta(c.routeName())}
		var current v1alpha1.EgressRouteSpec
		if observed := p.observed.EgressRoutes[route.Name]; observed != nil {
			current = observed.Spec
		}
		route.Spec = p.routeSpec(route.Name, &current, c, ports)
		route.Labels[names.SourceLabel(c.source.UID)] = ""
		if g, _ := p.groups.find(route.Spec.ProxyGroup, tailscale.TypeEgress); g != nil && route.Spec.Egress != nil {
			route.Labels[names.GroupLabel(g.Name)] = ""
			describeEgress(route, g)
		}
		p.response.Children = append(p.response.Children, route)
		claimed[route.Name] = true
	}
	for _, route := range p.observed.EgressRoutes.Sorted() {
		if !claimed[route.Name] && p.awaitsClaim(route) {
			p.response.Children = append(p.response.Children, p.keptRoute(route))
		}
	}
}

// awaitsClaim gives the Service of a restored route a little time to claim it
// again, so that the route keeps its ports and its cluster IP.
func (p *planner) awaitsClaim(route *v1alpha1.EgressRoute) bool {
	spec := &route.Spec
	return (p.owner.restored(route) || route.Annotations[names.AnnotationKeptUntil] != "") &&
		spec.Egress != nil && p.rules.CheckEgress(spec.Holder.Namespace, spec.ProxyGroup, spec.Egress) == nil &&
		p.waitUntil(p.keptUntil(route, p.settings.DrainTimeout))
}

func (p *planner) keptRoute(observed *v1alpha1.EgressRoute) *v1alpha1.EgressRoute {
	route := &v1alpha1.EgressRoute{TypeMeta: egressRouteType, ObjectMeta: p.owner.childMeta(observed.Name), Spec: observed.Spec}
	route.Annotations = map[string]string{names.AnnotationKeptUntil: p.keptUntil(observed, p.settings.DrainTimeout).Format(time.RFC3339)}
	route.Labels[names.GroupLabel(route.Spec.ProxyGroup)] = ""
	return route
}

// egressClaims returns the newest claim for each Service name, since a deleted
// Service may have left one that is not yet collected.
func egressClaims(claims []*claim) []*claim {
	newest := map[string]*claim{}
	for _, c := range claims {
		if c.Egress != nil {
			newest[c.routeName()] = c
		}
	}
	return slices.SortedFunc(maps.Values(newest), byAge)
}

// routeSpec returns the route that serves a claim. If the claim cannot be
// served as it stands, it says why, and a route that policy allows goes on.
func (p *planner) routeSpec(name string, current *v1alpha1.EgressRouteSpec, c *claim, ports *portIndex) v1alpha1.EgressRouteSpec {
	next := v1alpha1.EgressRouteSpec{Holder: c.source, ProxyGroup: c.ProxyGroup}
	if next.Problem = p.rules.CheckEgress(c.source.Namespace, c.ProxyGroup, c.Egress); next.Problem != nil {
		return next
	}

	_, problem := p.groups.find(c.ProxyGroup, tailscale.TypeEgress)
	if problem = cmp.Or(problem, mergedPorts(c)); problem == nil {
		next.Egress, problem = ports.assign(name, c.ProxyGroup, c.Egress)
	}
	if problem == nil && (next.ProxyGroup != current.ProxyGroup || !reflect.DeepEqual(next.Egress, current.Egress)) {
		problem = p.budget.replace(routeCost(current), routeCost(&next))
	}
	if problem == nil {
		ports.add(name, &next)
		return next
	}

	next.Egress, next.Problem = nil, problem
	if current.Egress != nil && p.rules.CheckEgress(c.source.Namespace, current.ProxyGroup, current.Egress) == nil {
		next.ProxyGroup, next.Egress = current.ProxyGroup, current.Egress
	}
	return next
}

// mergedPorts refuses what Metacontroller's default apply would corrupt: it
// takes two ports of a Service with the same number for one.
func mergedPorts(c *claim) *v1alpha1.Problem {
	for i, port := range c.Egress.Ports {
		if c.defaultApply && i > 0 && port.Number == c.Egress.Ports[i-1].Number {
			return v1alpha1.Problemf(reasons.NeedsServerSideApply,
				"spec.ports: port %d is both TCP and UDP, which needs Metacontroller to run with --apply-strategy=server-side-apply; or use two Services",
				port.Number)
		}
	}
	return nil
}

// describeEgress adds what the proxies say about a route.
func describeEgress(route *v1alpha1.EgressRoute, g *group) {
	spec := &route.Spec
	spec.Replicas = g.size()
	spec.ReadyReplicas = g.count(func(proxy *replica.Replica) bool { return proxy.RoutesEgress(route) })
	if spec.Problem != nil || spec.ReadyReplicas > 0 {
		return
	}
	spec.Problem = g.notReady()
	if g.count(func(proxy *replica.Replica) bool { return proxy.CannotResolve(route) }) > 0 {
		spec.Problem = v1alpha1.Problemf(reasons.TargetUnresolved,
			"the proxies see no tailnet host called %s; check the name and that the tailnet policy lets the group's tags reach it. They look again about once a minute",
			spec.Egress.FQDN)
	}
	for _, proxy := range g.replicas {
		spec.Problem = cmp.Or(proxy.CannotReach(spec.Egress), spec.Problem)
	}
}

var egressRouteType = webhook.TypeMeta(v1alpha1.GroupVersion, "EgressRoute")
