package binder

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"tailscale.com/util/mak"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// contest is one hostname and all that bears on it.
type contest struct {
	hostname string
	// current is an empty, unbound VIPService if there is none.
	current *v1alpha1.VIPService
	// claims and closures are oldest first.
	claims, closures []*claim
	// unsettled says that the holder has a claim on something else that is not granted yet.
	unsettled bool
}

// contests orders a Shard's hostnames by their oldest claim, so that it is the newest
// that does not fit. Those that nobody claims come last.
func (f *facts) contests(shard string, claims, others, closures []*claim) (all []*contest) {
	services, byName := withEarlier(f.records.VIPServices, f.remade), map[string]*contest{}
	unsettled := map[types.UID][]string{}
	for _, c := range slices.Concat(claims, others) {
		// A source shows a claim to another Shard only until it is granted.
		if !c.Leaving && (names.ShardOf(c.Subject()) != shard || !c.granted(f.records)) {
			unsettled[c.source.UID] = append(unsettled[c.source.UID], c.source.Tenant)
		}
	}
	contestFor := func(hostname string) *contest {
		if byName[hostname] == nil {
			current := cmp.Or(services[hostname], &v1alpha1.VIPService{Spec: v1alpha1.VIPServiceSpec{Phase: v1alpha1.PhaseUnbound}})
			holder := current.Spec.Holder
			// What a Gateway claims for one namespace is no new name for what it held for another.
			succeeds := func(tenant string) bool { return tenant == holder.Tenant || tenant == "" || holder.Tenant == "" }
			byName[hostname] = &contest{hostname: hostname, current: current, unsettled: slices.ContainsFunc(unsettled[holder.UID], succeeds)}
			all = append(all, byName[hostname])
		}
		return byName[hostname]
	}

	for _, c := range claims {
		// A claim that is leaving goes once its source has been granted a device.
		if proxy := f.proxyOf(c.source); !c.Leaving || proxy == nil || proxy.Spec.Succeeds == "" {
			contestFor(c.hostname()).claims = append(contestFor(c.hostname()).claims, c)
		}
	}
	for _, hostname := range slices.Sorted(maps.Keys(services)) {
		contestFor(hostname)
	}
	for _, c := range closures {
		for _, closure := range c.Closures {
			if found := byName[closure.Hostname]; found != nil {
				found.closures = append(found.closures,
					c.withOffer(&v1alpha1.Offer{Hostname: closure.Hostname, Web: &v1alpha1.Web{Routes: closure.Routes}}))
			}
		}
	}
	return all
}

// namespaces returns those that must be in view before the contest can be decided.
func (c *contest) namespaces() (needed []string) {
	if holder := c.current.Spec.Holder; holder.Namespace != "" {
		needed = append(needed, holder.Namespace, holder.Account())
	}
	for _, claimant := range slices.Concat(c.claims, c.closures) {
		needed = append(needed, claimant.source.Namespace, claimant.source.Account())
	}
	return needed
}

// binding is the outcome of a contest.
type binding struct {
	*contest
	// next is the VIPService that the hostname is to have, or nil for none.
	next *v1alpha1.VIPService
	// undecided says that the view lacks something. The VIPService is then left as it is.
	undecided bool
	// refused says why each other source does not have the name.
	refused map[types.UID]*v1alpha1.Problem
	// moves has the state of each claim whose source has a device.
	moves map[types.UID]v1alpha1.Move
}

// bind decides a contest.
func (f *facts) bind(c *contest, budget *budget, later *followUp, lacksServices func() bool) binding {
	b, current := binding{contest: c}, c.current
	if current.DeletionTimestamp != nil {
		// Nothing can change a terminating child. Its claims wait for it to go.
		f.extendReservation(c.hostname, current.Spec.Holder, c.claims, later)
		return b
	}
	if b.undecided = f.awaitsView(c); b.undecided {
		if current.UID != "" {
			b.next = &v1alpha1.VIPService{TypeMeta: vipServiceType, ObjectMeta: webhook.SameMeta(current), Spec: current.Spec}
			b.next.Finalizers = []string{names.VIPServiceFinalizer}
		}
		return b
	}

	var eligible []*claim
	var refused refusals
	moving := false
	for _, claim := range c.claims {
		move, waits := f.leaveDevice(claim, c.claims, budget, later, lacksServices)
		if move != "" {
			mak.Set(&b.moves, claim.source.UID, move)
		}
		claim = f.stayPut(&current.Spec, claim, budget)
		moving = moving || f.movesAway(&current.Spec, claim)
		if problem := cmp.Or(waits, f.refuse(c, claim, later)); problem != nil {
			refused.add(claim, problem)
		} else {
			eligible = append(eligible, claim)
		}
	}

	spec, keep := current.Spec, true
	var merged merger
	var report v1alpha1.Report
	switch holder := f.chooseHolder(current, eligible); {
	case holder != nil:
		merged = f.merge(&spec, holder, eligible, c.closures)
		spec, report.Problem = f.boundSpec(&spec, merged, budget)
	case spec.Phase != v1alpha1.PhaseUnbound:
		if spec, keep = f.drain(c, budget, later); moving {
			spec.KeepSeconds = 0
		}
	default:
		keep = len(refused.all) > 0
	}
	if !keep {
		return b
	}

	for _, claim := range eligible {
		if merged.holder == nil || !spec.IsFor(claim.source.UID) {
			refused.add(claim, cmp.Or(merged.refused[claim], hostnameTaken(c.hostname, &spec)))
		}
	}
	spec.Inherited = current.Spec.Inherited || f.owner.restored(current) && current.Spec.FQDN != ""
	if spec.Phase == v1alpha1.PhaseBound {
		report = f.report(&spec, current, report.Problem, budget)
	}
	report.Refused, b.refused = refused.reported, refused.all
	b.next = f.vipService(c, spec, report)
	return b
}

// awaitsView reports whether the Binder has yet to tell the Shard of a contest's namespaces, or to consider a restored operator ID.
func (f *facts) awaitsView(c *contest) bool {
	id := c.current.Spec.OperatorID
	return f.owner.restored(c.current) && f.isInherited(id) && id != f.view.OperatorID && id > f.view.RestoredID ||
		slices.ContainsFunc(c.namespaces(), func(name string) bool {
			_, found := f.view.Namespaces[name]
			return !found
		})
}

// refuse says why a claim may not have its hostname, whoever else claims that, or returns nil.
func (f *facts) refuse(contest *contest, c *claim, later *followUp) *v1alpha1.Problem {
	current := contest.current
	problem := cmp.Or(f.checkPolicies(c, c.ProxyGroup), f.checkTailnet(&current.Spec, c), f.checkDevices(current, c))
	if problem == nil && current.Spec.Phase == v1alpha1.PhaseUnbound {
		return f.checkReserved(c, contest.claims, later)
	}
	return problem
}

// chooseHolder leaves a name with its holder, or with an object that replaces it under a new UID, or with an Ingress that has a
// part in it. A free name goes back to the object for which it was reserved, even if that ran out during an outage, and else to the
// oldest claim. Until a name has been released, only its last holder's namespace may have it, because the address and the
// certificate come with it.
func (f *facts) chooseHolder(current *v1alpha1.VIPService, claims []*claim) *claim {
	last := f.holderOf(current, current.Spec.Holder)
	var replacement, partner, oldest *claim
	for _, c := range claims {
		switch reserved, _ := f.reservationOf(c.hostname()); {
		case c.source.UID == last.UID && c.source.Tenant == last.Tenant:
			return c
		case sameObject(last, c.source), current.Spec.Phase == v1alpha1.PhaseUnbound && reserved.isFor(c.source):
			replacement = c
		case hasPart(&current.Spec, c.source) && sameNamespace(last, c.source):
			partner = cmp.Or(partner, c)
		case current.Spec.Phase == v1alpha1.PhaseUnbound || (sameNamespace(last, c.source) && !f.awaitsHolder(current)):
			oldest = cmp.Or(oldest, c)
		}
	}
	return cmp.Or(replacement, partner, oldest)
}

// boundSpec returns the spec that serves the holder's claim. If the claim cannot be
// served as it stands, it says why, and what both it and the present spec ask for goes on.
func (f *facts) boundSpec(current *v1alpha1.VIPServiceSpec, merged merger, budget *budget) (v1alpha1.VIPServiceSpec, *v1alpha1.Problem) {
	holder := merged.holder
	g, groupProblem := f.groups.forOffer(holder.ProxyGroup, holder.Offer)
	next := f.servingSpec(current, holder, g)
	next.Parts, next.FormerGroups = merged.parts, f.formerGroups(current, &next, holder, g)

	problem := cmp.Or(g.lacksRouter(&next.Offer), nothingToForward(&next.Offer))
	if problem == nil && !reflect.DeepEqual(&next, current) {
		problem = budget.replace(holder, nameCost(current), nameCost(&next))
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
func (f *facts) servingSpec(current *v1alpha1.VIPServiceSpec, c *claim, g *group) v1alpha1.VIPServiceSpec {
	return v1alpha1.VIPServiceSpec{
		Phase:      v1alpha1.PhaseBound,
		Holder:     c.source,
		Offer:      f.adapt(*c.Offer, g),
		ProxyGroup: c.ProxyGroup,
		FQDN:       g.fqdn(c.Offer.Hostname, current.FQDN),
		Tailnet:    g.tailnet(current.Tailnet),
		OperatorID: cmp.Or(f.view.OperatorID, current.OperatorID),
	}
}

// adapt fits an offer to its group. Userspace proxies cannot translate addresses.
func (f *facts) adapt(offer v1alpha1.Offer, g *group) v1alpha1.Offer {
	offer.Domains = f.servedDomains(&offer, g)
	if g != nil && g.Userspace && offer.Stream != nil {
		stream := *offer.Stream
		stream.Forward = true
		offer.Stream = &stream
	}
	return offer
}

// formerGroups returns the groups that a name is leaving. Each stays until the
// new group serves the name, and then until it has stopped advertising it.
func (f *facts) formerGroups(current, next *v1alpha1.VIPServiceSpec, holder *claim, to *group) []string {
	if !current.InUse() || current.FQDN == "" {
		return nil
	}
	var former []string
	for _, name := range current.Groups() {
		if name == next.ProxyGroup {
			continue
		}
		from, _ := f.groups.forOffer(name, &next.Offer)
		if from == nil || from.Tailnet != next.Tailnet || f.checkPolicies(holder, name) != nil {
			continue
		}
		if to.advert(next.Offer.Hostname).Serving == 0 || from.advert(next.Offer.Hostname).Advertised {
			former = append(former, name)
		}
	}
	slices.Sort(former)
	return former
}
