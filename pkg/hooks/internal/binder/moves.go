package binder

import (
	"slices"

	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// moves are the sources on their way between a device and a group. The tailnet
// gives a name to a device or to a Tailscale Service, so each must go before the other comes.
type moves struct {
	// toGroup names the DedicatedProxies whose holders have a claim that a group can serve.
	toGroup map[string]bool
	// toDevice has the hostnames that their last holders want for a device.
	toDevice map[string]bool
}

// releases reports whether a name that is retained at its holder's wish must make way for that holder's device.
func (m moves) releases(spec *v1alpha1.VIPServiceSpec) bool {
	return spec.Phase == v1alpha1.PhaseRetained && spec.KeepSeconds == 0 && m.toDevice[spec.Offer.Hostname]
}

// planMoves returns the moves, and the claims that need not wait for a device to go.
// A claim that no group can serve costs its source no device: it may be a slip.
func (p *planner) planMoves(devices, claims []*claim) (planned moves, free []*claim) {
	planned = moves{toGroup: map[string]bool{}, toDevice: map[string]bool{}}
	for _, c := range devices {
		if service := p.observed.VIPServices[c.Device.Hostname]; service != nil && sameObject(service.Spec.Holder, c.source) {
			planned.toDevice[service.Name] = true
		}
	}
	if len(p.observed.DedicatedProxies) == 0 {
		return planned, claims
	}
	return planned, slices.DeleteFunc(claims, func(c *claim) bool {
		proxy := p.observed.DedicatedProxies[proxyName(c.source)]
		if proxy == nil || proxy.Spec.Device == nil || !p.servable(c) {
			return false
		}
		planned.toGroup[proxy.Name] = true
		service := p.observed.VIPServices[c.hostname()]
		return c.hostname() == proxy.Spec.Device.Hostname && (service == nil || service.Spec.FQDN == "")
	})
}

// servable reports whether a claim's group exists, and policy lets the claim use it.
func (p *planner) servable(c *claim) bool {
	if c.Egress != nil {
		g, _ := p.groups.find(c.ProxyGroup, tailscale.TypeEgress)
		return g != nil && p.rules.CheckEgress(c.source.Namespace, c.ProxyGroup, c.Egress) == nil
	}
	g, _ := p.groups.forOffer(c.ProxyGroup, c.Offer)
	return g != nil && p.rules.CheckOffer(c.source.Namespace, c.ProxyGroup, c.Offer) == nil
}

// sameObject takes an object that replaces another under a new UID for the same.
func sameObject(a, b v1alpha1.Source) bool {
	return a.Kind == b.Kind && a.Namespace == b.Namespace && a.Name == b.Name
}
