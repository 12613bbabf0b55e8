package binder

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/tailnets"
)

// moves are the sources on their way from one place to another. Each keeps what it
// has until its new claim can be granted. The tailnet gives a name to a device or to
// a Tailscale Service, so the old one must then go before the new one comes.
type moves struct {
	// toGroup has the holders of a device whose claims a group can serve.
	toGroup sets.Set[objectName]
	// toDevice has the hostname of each source whose device is granted, or waits only for that name.
	toDevice map[objectName]string
	// leavingGroup has the sources that a group serves until they have a device.
	leavingGroup sets.Set[types.UID]
	// unsettled has the sources with a claim that is not granted yet.
	unsettled sets.Set[types.UID]
	// devices has each DedicatedProxy by the name that the tailnet knows it by.
	devices map[string]*v1alpha1.DedicatedProxy
}

// planMoves also tells each claim that wants the name of its own source's device why it waits.
func (p *planner) planMoves(devices, claims []*claim, lacksServices func() bool) moves {
	planned := moves{
		toGroup: sets.New[objectName](), leavingGroup: sets.New[types.UID](), unsettled: sets.New[types.UID](),
		devices: map[string]*v1alpha1.DedicatedProxy{},
	}
	held := map[objectName]*v1alpha1.DedicatedProxy{}
	for _, proxy := range p.observed.DedicatedProxies.Sorted() {
		if proxy.Spec.Device != nil {
			held[nameOf(proxy.Spec.Holder)], planned.devices[deviceName(proxy)] = proxy, proxy
		}
	}

	blocked := sets.New[objectName]()
	for _, c := range claims {
		if c.Leaving {
			planned.leavingGroup.Insert(c.source.UID)
		}
		proxy := held[nameOf(c.source)]
		if proxy == nil || c.Leaving {
			continue
		}
		problem := p.whyUnservable(c)
		if problem == nil && c.Offer != nil && p.groups[c.ProxyGroup].tailnet("") == "" && lacksServices() {
			problem = tailnets.NoServices
		}
		if problem == nil {
			planned.toGroup.Insert(nameOf(c.source))
		}
		if service := p.observed.VIPServices[c.hostname()]; c.hostname() == deviceName(proxy) && !hasAddress(service) {
			c.waits = cmp.Or(problem, v1alpha1.Problemf(reasons.AwaitingMove, "waiting for the dedicated proxy to give up hostname %q", c.hostname()))
			if problem != nil {
				blocked.Insert(nameOf(c.source))
			}
		}
	}
	planned.toGroup = planned.toGroup.Difference(blocked)

	for _, c := range slices.Concat(devices, claims) {
		if !c.Leaving && !c.granted(p.observed) {
			planned.unsettled.Insert(c.source.UID)
		}
	}
	return planned
}

// remainingDevices leaves out the claims that have been replaced by one that a group can serve.
func (m moves) remainingDevices(devices []*claim) []*claim {
	return slices.DeleteFunc(devices, func(c *claim) bool { return c.Leaving && m.toGroup.Has(nameOf(c.source)) })
}

// remaining leaves out the claims that have been replaced by that of a device.
func (m moves) remaining(claims []*claim) []*claim {
	return slices.DeleteFunc(claims, func(c *claim) bool { return c.Leaving && m.toDevice[nameOf(c.source)] != "" })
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
func (p *planner) checkDevices(current *v1alpha1.VIPService, c *claim) *v1alpha1.Problem {
	proxy := p.moves.devices[c.hostname()]
	g, _ := p.groups.forOffer(c.ProxyGroup, c.Offer)
	if proxy == nil || g.tailnet("") != "" || (current.Spec.Phase != v1alpha1.PhaseUnbound && !blockedByDevice(current)) {
		return nil
	}
	return v1alpha1.Problemf(reasons.DeviceHasName, "the dedicated proxy of %s has the name %s; choose another hostname", proxy.Spec.Holder, c.hostname())
}

// whyUnservable says why a claim's group could not carry its traffic now, or returns nil.
func (p *planner) whyUnservable(c *claim) *v1alpha1.Problem {
	g, problem := p.groups.find(c.ProxyGroup, c.groupType())
	if problem = cmp.Or(p.checkPolicies(c, c.ProxyGroup), problem); problem != nil {
		return problem
	}
	if problem = g.notReady(); problem != nil || c.granted(p.observed) {
		return problem
	}
	if c.Egress != nil {
		egress, problem := newPortIndex(p.observed.EgressRoutes).assign(c.routeName(), g.Name, c.Egress)
		return cmp.Or(problem, p.budget.fits(c, routeCost(&v1alpha1.EgressRouteSpec{Holder: c.source, ProxyGroup: g.Name, Egress: egress})))
	}

	service := p.observed.VIPServices[c.hostname()]
	if service != nil && service.Spec.Phase != v1alpha1.PhaseUnbound && !c.bound(p.observed) && !blockedByDevice(service) {
		return hostnameTaken(service.Name, &service.Spec)
	}
	spec := p.servingSpec(&v1alpha1.VIPServiceSpec{}, c, g)
	return cmp.Or(p.checkReserved(c), nothingToForward(&spec.Offer), p.budget.fits(c, nameCost(&spec)))
}

// stayPut leaves a served name in its group if its holder names another that a policy
// refuses, or one on another tailnet that cannot serve it. Within a tailnet, the old
// group serves in any case until the new one does.
func (p *planner) stayPut(current *v1alpha1.VIPServiceSpec, c *claim) {
	if current.Phase != v1alpha1.PhaseBound || !current.IsFor(c.source.UID) || c.ProxyGroup == current.ProxyGroup ||
		c.defaulted || current.ProxyGroup == "" || p.checkPolicies(c, current.ProxyGroup) != nil {
		return
	}
	c.detour = p.checkPolicies(c, c.ProxyGroup)
	if g, _ := p.groups.forOffer(c.ProxyGroup, c.Offer); c.detour == nil && p.checkTailnet(current, c) != nil {
		spec := p.servingSpec(&v1alpha1.VIPServiceSpec{}, c, g)
		c.detour = cmp.Or(g.notReady(), nothingToForward(&spec.Offer), p.budget.fits(c, nameCost(&spec)))
	}
	if c.detour != nil {
		c.setGroup(current.ProxyGroup)
	}
}
