package binder

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// boundSpec returns the spec that serves the holder's claim. If the claim cannot be
// served as it stands, it says why, and whatever was being served goes on.
func (p *planner) boundSpec(current *v1alpha1.VIPServiceSpec, holder *claim) (v1alpha1.VIPServiceSpec, *v1alpha1.Problem) {
	g, groupProblem := p.groups.forOffer(holder.ProxyGroup, holder.Offer)
	next := v1alpha1.VIPServiceSpec{
		Phase:      v1alpha1.PhaseBound,
		Holder:     holder.source,
		Offer:      adapt(*holder.Offer, g),
		ProxyGroup: holder.ProxyGroup,
		FQDN:       g.fqdn(holder.Offer.Hostname, current.FQDN),
		Tailnet:    g.tailnet(current.Tailnet),
		OperatorID: cmp.Or(p.operatorID, current.OperatorID),
	}
	next.FormerGroups = p.formerGroups(current, &next, g)

	problem := nothingToForward(&next.Offer)
	if problem == nil && !reflect.DeepEqual(&next, current) {
		problem = p.budget.replace(nameCost(current), nameCost(&next))
	}
	switch {
	case problem == nil:
		return next, groupProblem
	case current.FQDN == "":
		next.FQDN = ""
		return next, problem
	case current.Holder.UID == holder.source.UID && current.Phase == v1alpha1.PhaseBound:
		kept := *current
		kept.Offer.Kept = true
		return kept, problem
	default:
		// The name passes to its new holder, and serves nothing.
		next.ProxyGroup, next.FormerGroups, next.FQDN, next.Offer = "", nil, current.FQDN, current.Offer
		return next, problem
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
func (p *planner) formerGroups(current, next *v1alpha1.VIPServiceSpec, to *group) []string {
	if !current.InUse() || current.FQDN == "" {
		return nil
	}
	var former []string
	for _, name := range current.Groups() {
		if name == next.ProxyGroup {
			continue
		}
		from, _ := p.groups.forOffer(name, &next.Offer)
		if from == nil || from.Spec.Tailnet != next.Tailnet || p.rules.CheckOffer(next.Holder.Namespace, name, &next.Offer) != nil {
			continue
		}
		if to.serving(next.Offer.Hostname) == 0 || from.advertises(next.Offer.Hostname) {
			former = append(former, name)
		}
	}
	slices.Sort(former)
	return former
}
