package binder

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// withDefaultGroups gives a group to each claim that names none. A claim stays in
// the group that serves it for as long as that is among the defaults.
func (p *planner) withDefaultGroups(claims []*claim) []*claim {
	if !slices.ContainsFunc(claims, func(c *claim) bool { return c.ProxyGroup == "" }) {
		return claims
	}
	// For a moment, a source that gains or loses its annotation has claims of both sorts.
	namesGroup := map[types.UID]bool{}
	for _, c := range claims {
		namesGroup[c.source.UID] = namesGroup[c.source.UID] || c.ProxyGroup != ""
	}
	claims = slices.DeleteFunc(claims, func(c *claim) bool { return c.ProxyGroup == "" && namesGroup[c.source.UID] })

	forOffers, forEgress := p.groups.defaults(tailscale.TypeIngress), p.groups.defaults(tailscale.TypeEgress)
	for _, c := range claims {
		candidates := forOffers
		if c.Egress != nil {
			candidates = forEgress
		}
		if c.ProxyGroup == "" && len(candidates) > 0 {
			c.ExposureSpec = new(*c.ExposureSpec)
			c.ProxyGroup = candidates[max(slices.Index(candidates, p.currentGroup(c)), 0)]
		}
	}
	return claims
}

func (p *planner) currentGroup(c *claim) string {
	if service := p.observed.VIPServices[c.hostname()]; service != nil {
		return service.Spec.ProxyGroup
	}
	if route := p.observed.EgressRoutes[c.routeName()]; route != nil {
		return route.Spec.ProxyGroup
	}
	return ""
}

// defaults names the groups of a type that are marked as the default, or else all of that type, oldest first.
func (all groups) defaults(want tailscale.GroupType) []string {
	var marked, unmarked []string
	for _, g := range slices.SortedFunc(maps.Values(all), func(a, b *group) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), strings.Compare(a.Name, b.Name))
	}) {
		switch {
		case g.Spec.Type != want:
		case names.Normalize(g.Annotations[names.AnnotationDefaultGroup]) == "true":
			marked = append(marked, g.Name)
		default:
			unmarked = append(unmarked, g.Name)
		}
	}
	if len(marked) > 0 {
		return marked
	}
	return unmarked
}

// ungroupedMode returns what the Binder's status tells the commands.
func ungroupedMode(config settings.Settings) string {
	if !config.ServesUngrouped() {
		return ""
	}
	return config.Ungrouped
}
