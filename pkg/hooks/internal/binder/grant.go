package binder

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// grant returns the spec that serves a winning claim. If the claim cannot be
// served as it stands, it says why, and whatever was being served goes on.
func (r *round) grant(current *v1alpha1.VIPServiceSpec, winner *claim) (v1alpha1.VIPServiceSpec, *v1alpha1.Problem) {
	g, groupProblem := r.groups.forOffer(winner.ProxyGroup, winner.Offer)
	next := v1alpha1.VIPServiceSpec{
		Phase:      v1alpha1.PhaseBound,
		Holder:     winner.by,
		Offer:      adapt(*winner.Offer, g),
		ProxyGroup: winner.ProxyGroup,
		FQDN:       g.fqdn(winner.Offer.Hostname, current.FQDN),
		OperatorID: cmp.Or(r.operatorID, current.OperatorID),
	}
	next.FormerGroups = r.formerGroups(current, &next, g)

	obstacle := nothingToForward(&next.Offer)
	if obstacle == nil && !reflect.DeepEqual(&next, current) {
		obstacle = r.room.exchange(nameShare(current), nameShare(&next))
	}
	switch {
	case obstacle == nil:
		return next, groupProblem
	case current.FQDN == "":
		next.FQDN = ""
		return next, obstacle
	case current.Holder.UID == winner.by.UID && current.Phase == v1alpha1.PhaseBound:
		return *current, obstacle
	default:
		// The name passes to its new holder, and serves nothing.
		next.ProxyGroup, next.FormerGroups, next.FQDN, next.Offer = "", nil, current.FQDN, current.Offer
		return next, obstacle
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
func (r *round) formerGroups(current, next *v1alpha1.VIPServiceSpec, to *group) []string {
	if !current.InUse() || current.FQDN == "" {
		return nil
	}
	var former []string
	for _, name := range current.Groups() {
		if name == next.ProxyGroup {
			continue
		}
		from, _ := r.groups.forOffer(name, &next.Offer)
		if from == nil || r.rules.CheckOffer(next.Holder.Namespace, name, &next.Offer) != nil {
			continue
		}
		if to.serving(next.Offer.Hostname) == 0 || from.advertises(next.Offer.Hostname) {
			former = append(former, name)
		}
	}
	slices.Sort(former)
	return former
}
