package binder

import (
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// tailnet returns the group's Tailnet, or the known one if there is no group.
func (g *group) tailnet(known string) string {
	if g == nil {
		return known
	}
	return g.Spec.Tailnet
}

// checkTailnet refuses a claim while its hostname has an address on another
// tailnet than its group's. An address cannot move, so it is released first.
func (p *planner) checkTailnet(current *v1alpha1.VIPServiceSpec, c *claim) *v1alpha1.Problem {
	g, problem := p.groups.forOffer(c.ProxyGroup, c.Offer)
	if c.defaulted && g == nil && current.Tailnet != "" {
		return problem // Its former group must not go on serving it on a tailnet that nobody chose.
	}
	if current.FQDN == "" || g.tailnet(current.Tailnet) == current.Tailnet || c.source.Namespace != current.Holder.Namespace {
		return nil
	}
	return v1alpha1.Problemf(reasons.OnAnotherTailnet,
		"hostname %q has an address on %s, and ProxyGroup %q is on %s; it is served there once VIPService %[1]s has been released, which an administrator can hasten by deleting that",
		c.Offer.Hostname, describeTailnet(current.Tailnet), c.ProxyGroup, describeTailnet(g.Spec.Tailnet))
}

// movesAway reports whether the holder itself has chosen a group on another tailnet.
// If it was the group that changed tailnets, the address is kept as after any accident.
func (p *planner) movesAway(current *v1alpha1.VIPServiceSpec, c *claim) bool {
	g, _ := p.groups.forOffer(c.ProxyGroup, c.Offer)
	return c.source.UID == current.Holder.UID && !c.defaulted && c.ProxyGroup != current.ProxyGroup && p.checkTailnet(current, c) != nil &&
		p.checkPolicies(c, c.ProxyGroup) == nil && g.notReady() == nil
}

func describeTailnet(name string) string {
	if name == "" {
		return "the default tailnet"
	}
	return "Tailnet " + name
}
