package binder

import (
	"cmp"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// checkPolicies says why a claim may not be served by a group, or returns nil.
func (p *planner) checkPolicies(c *claim, group string) *v1alpha1.Problem {
	tenant := p.rules.For(c.source.Namespace)
	if problem := tenant.CheckGroup(c.groupType(), group); problem != nil {
		return problem
	}
	if c.Egress != nil {
		var had *v1alpha1.Egress
		if route := p.observed.EgressRoutes[c.routeName()]; route != nil && sameObject(p.holderOf(route, route.Spec.Holder), c.source) {
			had = route.Spec.Egress
		}
		return tenant.CheckEgress(c.Egress, had)
	}
	var had *v1alpha1.Offer
	if service := cmp.Or(p.observed.VIPServices[c.hostname()], p.remade[c.hostname()]); service != nil {
		holder := p.holderOf(service, service.Spec.Holder)
		if sameObject(holder, c.source) || hasPart(&service.Spec, c.source) && sameNamespace(holder, c.source) {
			had = &service.Spec.Offer
		}
	}
	return tenant.CheckOffer(c.Offer, had)
}
