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
	tenant := p.rules.For(spec.Holder.Namespace)
	return (p.owner.restored(route) || route.Annotations[names.AnnotationKeptUntil] != "") &&
		spec.Egress != nil && cmp.Or(tenant.CheckGroup(tailscale.TypeEgress, spec.ProxyGroup), tenant.CheckEgress(spec.Egress, spec.Egress)) == nil &&
		p.waitUntil(p.keptUntil(route, p.settings.DrainTimeout))
}

func (p *planner) keptRoute(observed *v1alpha1.EgressRoute) *v1alpha1.EgressRoute {
	route := &v1alpha1.EgressRoute{TypeMeta: egressRouteType, ObjectMeta: p.owner.childMeta(observed.Name), Spec: observed.Spec}
	route.Annotations = map[string]string{names.AnnotationKeptUntil: p.keptUntil(observed, p.settings.DrainTimeout).Format(time.RFC3339)}
	route.Labels[names.GroupLabel(route.Spec.ProxyGroup)] = ""
	route.Spec.Holder = p.holderOf(observed, route.Spec.Holder)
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

// routeSpec returns the route that serves a claim. If the claim cannot be served as it
// stands, it says why, and what both it and the present route ask for goes on if policy allows.
func (p *planner) routeSpec(name string, current *v1alpha1.EgressRouteSpec, c *claim, ports *portIndex) v1alpha1.EgressRouteSpec {
	next := v1alpha1.EgressRouteSpec{Holder: c.source, ProxyGroup: c.ProxyGroup, Private: p.rules.LimitEgress()}
	from, common := p.groups[current.ProxyGroup], current.Egress.Common(c.Egress)
	mayStay := common != nil && p.checkPolicies(c, current.ProxyGroup) == nil && (!c.defaulted || from == nil || from.mayBeDefault())

	to, problem := p.groups.find(c.ProxyGroup, tailscale.TypeEgress)
	problem = cmp.Or(p.checkPolicies(c, c.ProxyGroup), problem)
	if problem == nil && mayStay && from != nil && from != to {
		problem = to.notReady()
	}
	if problem == nil {
		next.Egress, problem = ports.assign(name, c.ProxyGroup, c.Egress)
	}
	if problem == nil && (next.ProxyGroup != current.ProxyGroup || !reflect.DeepEqual(next.Egress, current.Egress)) {
		problem = p.budget.replace(c, routeCost(current), routeCost(&next))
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
	next.Unmatched = p.rules.For(c.source.Namespace).Unmatched
	return next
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
