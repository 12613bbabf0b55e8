package binder

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// boundSpec returns the spec that serves the holder's claim. If the claim cannot be
// served as it stands, it says why, and what both it and the present spec ask for goes on.
func (p *planner) boundSpec(current *v1alpha1.VIPServiceSpec, merged merger) (v1alpha1.VIPServiceSpec, *v1alpha1.Problem) {
	holder := merged.holder
	g, groupProblem := p.groups.forOffer(holder.ProxyGroup, holder.Offer)
	next := p.servingSpec(current, holder, g)
	next.Parts, next.FormerGroups = merged.parts, p.formerGroups(current, &next, holder, g)

	problem := nothingToForward(&next.Offer)
	if problem == nil && !reflect.DeepEqual(&next, current) {
		problem = p.budget.replace(holder, nameCost(current), nameCost(&next))
	}
	if problem == nil {
		return next, cmp.Or(holder.detour, groupProblem)
	}
	switch common := current.Offer.Common(holder.Offer); {
	case current.FQDN == "":
		next.FQDN = ""
	case current.IsFor(holder.source.UID) && current.Phase == v1alpha1.PhaseBound && common != nil:
		next = *current
		next.Holder, next.Offer, next.Parts = holder.source, *common, merged.parts
	default:
		// The holder has the name, and serves nothing.
		next.ProxyGroup, next.FormerGroups, next.FQDN, next.Offer = "", nil, current.FQDN, current.Offer
	}
	return next, problem
}

// servingSpec returns the spec in which a group, which may be nil, serves a claim.
func (p *planner) servingSpec(current *v1alpha1.VIPServiceSpec, c *claim, g *group) v1alpha1.VIPServiceSpec {
	return v1alpha1.VIPServiceSpec{
		Phase:      v1alpha1.PhaseBound,
		Holder:     c.source,
		Offer:      adapt(*c.Offer, g),
		ProxyGroup: c.ProxyGroup,
		FQDN:       g.fqdn(c.Offer.Hostname, current.FQDN),
		Tailnet:    g.tailnet(current.Tailnet),
		OperatorID: cmp.Or(p.operatorID, current.OperatorID),
	}
}

// adapt fits an offer to its group. Userspace proxies cannot translate addresses.
func adapt(offer v1alpha1.Offer, g *group) v1alpha1.Offer {
	if g != nil && g.Userspace() && offer.Stream != nil {
		stream := *offer.Stream
		stream.Forward = true
		offer.Stream = &stream
	}
	return offer
}

// formerGroups returns the groups that a name is leaving. Each stays until the
// new group serves the name, and then until it has stopped advertising it.
func (p *planner) formerGroups(current, next *v1alpha1.VIPServiceSpec, holder *claim, to *group) []string {
	if !current.InUse() || current.FQDN == "" {
		return nil
	}
	var former []string
	for _, name := range current.Groups() {
		if name == next.ProxyGroup {
			continue
		}
		from, _ := p.groups.forOffer(name, &next.Offer)
		if from == nil || from.Spec.Tailnet != next.Tailnet || p.checkPolicies(holder, name) != nil {
			continue
		}
		if to.serving(next.Offer.Hostname) == 0 || from.advertises(next.Offer.Hostname) {
			former = append(former, name)
		}
	}
	slices.Sort(former)
	return former
}
