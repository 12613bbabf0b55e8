package binder

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/tailnets"
)

// A source that moves keeps what it has until its new claim can be granted. The tailnet gives a name to a device or to
// a Tailscale Service, so the old one must then go before the new one comes. Devices are the Binder's and hostnames
// a Shard's, so each is shown the other's side:
//   - To a group: the Shard sees the DedicatedProxy, and says in its Answer whether it could serve the claim.
//     The Binder sees that Answer, and gives the device up.
//   - To a device: the Binder sees the claim that is leaving, or the VIPService that has lost it, and sets the
//     DedicatedProxy's spec.succeeds. The Shard sees that, and gives the name up.

// moves are the Binder's claims, and what it knows of the sources that are moving.
type moves struct {
	// devices has the newest claim for each proxy, and routes that for each route. A deleted source may have left an older one.
	devices, routes []*claim
	// offers are the claims on hostnames that the Binder is shown.
	offers []*claim
	// toGroup has the holders of a device whose claims a group can serve.
	toGroup sets.Set[objectName]
}

func (f *facts) planMoves(claims, offers []*claim, answers webhook.Set[v1alpha1.Answer], budget *budget) moves {
	devices, routes := map[string]*claim{}, map[string]*claim{}
	for _, c := range claims {
		if c.Device != nil {
			devices[proxyName(c.source)] = c
		} else {
			routes[c.routeName()] = c
		}
	}
	m := moves{
		devices: slices.SortedFunc(maps.Values(devices), byAge), routes: slices.SortedFunc(maps.Values(routes), byAge),
		offers: offers, toGroup: f.readyForGroups(offers, answers),
	}
	for _, c := range m.routes {
		if proxy := f.proxyOf(c.source); proxy != nil && proxy.Spec.Device != nil && !c.Leaving && !keepsDevice(c, proxy) &&
			f.whyUnservable(c, nil, budget, newFollowUp(f.now)) == nil {
			m.toGroup.Insert(nameOf(c.source))
		}
	}
	m.devices = slices.DeleteFunc(m.devices, func(c *claim) bool { return c.Leaving && m.toGroup.Has(nameOf(c.source)) })
	return m
}

// readyForGroups returns the sources for which a Shard could serve a hostname, and none holds up the device's own.
func (f *facts) readyForGroups(offers []*claim, answers webhook.Set[v1alpha1.Answer]) sets.Set[objectName] {
	ready, blocked := sets.New[objectName](), sets.New[objectName]()
	for _, answer := range answers {
		verdict, _ := readVerdict(answer)
		outdated := slices.ContainsFunc(offers, func(c *claim) bool {
			return c.source.UID == verdict.Source.UID && c.Subject() == verdict.Subject && c.exposure.Spec.Digest() != verdict.Claim
		})
		if verdict.Move == v1alpha1.MoveReady && !outdated {
			ready.Insert(nameOf(verdict.Source))
		}
	}
	for _, c := range offers {
		if proxy := f.proxyOf(c.source); !c.Leaving && proxy != nil && proxy.Spec.Device != nil && c.hostname() == deviceName(proxy) {
			verdict := verdictOn(c, answers)
			if verdict.Claim != c.exposure.Spec.Digest() || verdict.Move != v1alpha1.MoveReady && !verdict.Granted {
				blocked.Insert(nameOf(c.source))
			}
		}
	}
	return ready.Difference(blocked)
}

// leavesGroup reports whether a group serves a source until it has its device.
func (m moves) leavesGroup(source v1alpha1.Source) bool {
	return slices.ContainsFunc(slices.Concat(m.offers, m.routes), func(c *claim) bool { return c.Leaving && c.source.UID == source.UID })
}

// egress returns the egress claims, less those that a granted device replaces.
func (m moves) egress(granted sets.Set[objectName]) []*claim {
	return slices.DeleteFunc(slices.Clone(m.routes), func(c *claim) bool { return c.Leaving && granted.Has(nameOf(c.source)) })
}

// heldName returns the terms on which a source has a group's name that it wants for its device, or nil.
func (f *facts) heldName(device *claim, offers []*claim) *v1alpha1.Terms {
	hostname := device.Device.Hostname
	if service := f.records.VIPServices[hostname]; service != nil && nameOf(service.Spec.Holder) == nameOf(device.source) {
		return &service.Spec.Offer.Terms
	}
	for _, c := range offers {
		if c.source.UID == device.source.UID && c.hostname() == hostname {
			return &c.Offer.Terms
		}
	}
	return nil
}

// leaveGroup returns the spec.succeeds of a claim on a device, should it be granted, and why the device must not start yet.
func (f *facts) leaveGroup(current *v1alpha1.DedicatedProxy, c *claim, m moves) (succeeds string, waits *v1alpha1.Problem) {
	held := f.heldName(c, m.offers) != nil
	switch {
	case held || m.leavesGroup(c.source):
		succeeds = c.Device.Hostname
	case c.FromGroup:
		succeeds, held = current.Spec.Succeeds, true
	}
	if held && !current.Spec.Runs() {
		waits = v1alpha1.Problemf(reasons.AwaitingMove, "waiting for the group to give up hostname %q", c.Device.Hostname)
	}
	return succeeds, waits
}

// proxyOf returns the DedicatedProxy that an object of the source's name has, or nil.
func (f *facts) proxyOf(source v1alpha1.Source) *v1alpha1.DedicatedProxy {
	if len(f.records.DedicatedProxies) == 0 || source.Kind == kinds.ProxyGroup.Name {
		return nil
	}
	return f.records.DedicatedProxies[proxyName(source)]
}

// succeeded reports whether the holder of a name has been granted a device of that name.
func (f *facts) succeeded(spec *v1alpha1.VIPServiceSpec) bool {
	proxy := f.proxyOf(spec.Holder)
	return proxy != nil && proxy.Spec.Succeeds == spec.Offer.Hostname
}

// keepsDevice reports whether a claim on the default group comes from an object that was first served by a device.
// Its source has yet to hear of that device, as after a restore.
func keepsDevice(c *claim, proxy *v1alpha1.DedicatedProxy) bool {
	return c.defaulted && !proxy.Spec.Device.Terms.DefaultGroup
}

// leaveDevice returns the state of a claim's move from its source's device, if it has one, and
// why the claim must wait if it wants that device's name.
func (f *facts) leaveDevice(
	c *claim, rivals []*claim, budget *budget, later *followUp, lacksServices func() bool,
) (move v1alpha1.Move, waits *v1alpha1.Problem) {
	proxy := f.proxyOf(c.source)
	if proxy == nil || proxy.Spec.Device == nil || c.Leaving {
		return "", nil
	}
	problem := f.whyUnservable(c, rivals, budget, later)
	if problem == nil && f.groups[c.ProxyGroup].tailnet("") == "" && lacksServices() {
		problem = tailnets.NoServices
	}
	if move = v1alpha1.MoveReady; problem != nil || keepsDevice(c, proxy) {
		move = v1alpha1.MoveBlocked
	}
	if c.hostname() == deviceName(proxy) && !hasAddress(f.records.VIPServices[c.hostname()]) {
		waits = cmp.Or(problem, v1alpha1.Problemf(reasons.AwaitingMove, "waiting for the dedicated proxy to give up hostname %q", c.hostname()))
	}
	return move, waits
}

// deviceName returns the name that a proxy has in the tailnet, or else the one that it asks for.
func deviceName(proxy *v1alpha1.DedicatedProxy) string {
	given, _, _ := strings.Cut(proxy.Status.FQDN, ".")
	return cmp.Or(given, proxy.Spec.Device.Hostname)
}

func hasAddress(service *v1alpha1.VIPService) bool {
	return service != nil && len(service.Status.Addresses) > 0
}

// blockedByDevice reports whether the tailnet has refused a Tailscale Service because a device has its name.
func blockedByDevice(service *v1alpha1.VIPService) bool {
	return !hasAddress(service) && service.Status.Failure != nil && service.Status.Failure.Reason == reasons.DeviceHasName
}

// checkDevices refuses a hostname that one of our own devices has. The tailnet would
// too, but the claim would then hold the name, and take it when the device moves.
func (f *facts) checkDevices(current *v1alpha1.VIPService, c *claim) *v1alpha1.Problem {
	g, _ := f.groups.forOffer(c.ProxyGroup, c.Offer)
	if g.tailnet("") != "" || (current.Spec.Phase != v1alpha1.PhaseUnbound && !blockedByDevice(current)) {
		return nil
	}
	for _, proxy := range f.records.DedicatedProxies.Sorted() {
		if proxy.Spec.Device != nil && deviceName(proxy) == c.hostname() {
			return v1alpha1.Problemf(reasons.DeviceHasName,
				"the dedicated proxy of %s has the name %s; choose another hostname", proxy.Spec.Holder, c.hostname())
		}
	}
	return nil
}

// whyUnservable says why a claim's group could not carry its traffic now, or returns nil.
func (f *facts) whyUnservable(c *claim, rivals []*claim, budget *budget, later *followUp) *v1alpha1.Problem {
	g, problem := f.groups.find(c.ProxyGroup, c.groupType())
	if problem = cmp.Or(f.checkPolicies(c, c.ProxyGroup), problem); problem != nil {
		return problem
	}
	if problem = g.NotReady; problem != nil || c.granted(f.records) {
		return problem
	}
	if c.Egress != nil {
		egress, problem := newPortIndex(f.records.EgressRoutes).assign(c.routeName(), g.Name, c.Egress)
		return cmp.Or(problem, budget.fits(c, routeCost(&v1alpha1.EgressRouteSpec{Holder: c.source, ProxyGroup: g.Name, Egress: egress})))
	}

	service := f.records.VIPServices[c.hostname()]
	if service != nil && service.Spec.Phase != v1alpha1.PhaseUnbound && !c.bound(f.records) && !blockedByDevice(service) {
		return hostnameTaken(service.Name, &service.Spec)
	}
	spec := f.servingSpec(&v1alpha1.VIPServiceSpec{}, c, g)
	return cmp.Or(f.checkReserved(c, rivals, later), nothingToForward(&spec.Offer), budget.fits(c, nameCost(&spec)))
}

// stayPut returns the claim in the name's present group if the holder names another that a policy
// refuses, or one on another tailnet that cannot serve it. Within a tailnet, the old
// group serves in any case until the new one does.
func (f *facts) stayPut(current *v1alpha1.VIPServiceSpec, c *claim, budget *budget) *claim {
	if current.Phase != v1alpha1.PhaseBound || !current.IsFor(c.source.UID) || c.ProxyGroup == current.ProxyGroup ||
		c.defaulted || current.ProxyGroup == "" || f.checkPolicies(c, current.ProxyGroup) != nil {
		return c
	}
	detour := f.checkPolicies(c, c.ProxyGroup)
	if g, _ := f.groups.forOffer(c.ProxyGroup, c.Offer); detour == nil && f.checkTailnet(current, c) != nil {
		spec := f.servingSpec(&v1alpha1.VIPServiceSpec{}, c, g)
		detour = cmp.Or(g.NotReady, g.lacksRouter(c.Offer), nothingToForward(&spec.Offer), budget.fits(c, nameCost(&spec)))
	}
	if detour != nil {
		c = c.inGroup(current.ProxyGroup)
		c.detour = detour
	}
	return c
}

// checkTailnet refuses a claim while its hostname has an address on another
// tailnet than its group's. An address cannot move, so it is released first.
func (f *facts) checkTailnet(current *v1alpha1.VIPServiceSpec, c *claim) *v1alpha1.Problem {
	g, problem := f.groups.forOffer(c.ProxyGroup, c.Offer)
	if c.defaulted && g == nil && current.Tailnet != "" {
		return problem // Its former group must not go on serving it on a tailnet that nobody chose.
	}
	if current.FQDN == "" || g.tailnet(current.Tailnet) == current.Tailnet || c.source.Namespace != current.Holder.Namespace {
		return nil
	}
	return v1alpha1.Problemf(reasons.OnAnotherTailnet,
		"hostname %q has an address on %s, and ProxyGroup %q is on %s; "+
			"it is served there once VIPService %[1]s has been released, which an administrator can hasten by deleting that",
		c.Offer.Hostname, describeTailnet(current.Tailnet), c.ProxyGroup, describeTailnet(g.Tailnet))
}

// movesAway reports whether the holder itself has chosen a group on another tailnet.
// If it was the group that changed tailnets, the address is kept as after any accident.
func (f *facts) movesAway(current *v1alpha1.VIPServiceSpec, c *claim) bool {
	g, _ := f.groups.forOffer(c.ProxyGroup, c.Offer)
	return c.source.UID == current.Holder.UID && !c.defaulted && c.ProxyGroup != current.ProxyGroup && f.checkTailnet(current, c) != nil &&
		f.checkPolicies(c, c.ProxyGroup) == nil && g.NotReady == nil
}

func describeTailnet(name string) string {
	if name == "" {
		return "the default tailnet"
	}
	return "Tailnet " + name
}
