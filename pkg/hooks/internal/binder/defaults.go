package binder

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/policy"
)

// withDefaultGroups gives a group to each claim that names none. A claim stays in
// the group that serves it for as long as that is among the defaults.
func (p *planner) withDefaultGroups(claims []*claim) []*claim {
	if !slices.ContainsFunc(claims, func(c *claim) bool { return c.ProxyGroup == "" }) {
		return claims
	}
	// For a moment, a source that gains or loses its annotation has claims of both sorts.
	namesGroup := sets.New[types.UID]()
	for _, c := range claims {
		if c.ProxyGroup != "" {
			namesGroup.Insert(c.source.UID)
		}
	}
	claims = slices.DeleteFunc(claims, func(c *claim) bool { return c.ProxyGroup == "" && namesGroup.Has(c.source.UID) })

	oldestFirst := slices.SortedFunc(maps.Values(p.groups), func(a, b *group) int {
		return cmp.Or(a.CreationTimestamp.Compare(b.CreationTimestamp.Time), strings.Compare(a.Name, b.Name))
	})
	for _, c := range claims {
		if c.defaulted = c.ProxyGroup == ""; !c.defaulted {
			continue
		}
		if candidates := defaults(oldestFirst, c.groupType(), p.rules.For(c.source.Namespace)); len(candidates) > 0 {
			c.setGroup(candidates[max(slices.Index(candidates, p.currentGroup(c)), 0)])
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

// defaults names the groups of a type that may be a namespace's default. They are those that
// it may use and are marked, or else those that it may use on the default tailnet. If it
// may use none, they are the others, so that the claim is told which policy refuses it.
func defaults(all []*group, want tailscale.GroupType, tenant *policy.Tenant) []string {
	var marked, unmarked, denied []string
	for _, g := range all {
		switch {
		case g.Spec.Type != want || !g.mayBeDefault():
		case tenant.CheckGroup(want, g.Name) != nil:
			denied = append(denied, g.Name)
		case g.markedDefault():
			marked = append(marked, g.Name)
		default:
			unmarked = append(unmarked, g.Name)
		}
	}
	for _, candidates := range [][]string{marked, unmarked} {
		if len(candidates) > 0 {
			return candidates
		}
	}
	return denied
}

func (g *group) markedDefault() bool {
	return names.Normalize(g.Annotations[names.AnnotationDefaultGroup]) == "true"
}

// mayBeDefault is false for a group on another tailnet, unless an administrator has marked it.
func (g *group) mayBeDefault() bool { return g.Spec.Tailnet == "" || g.markedDefault() }

// ungroupedMode returns what the Binder's status tells the commands.
func ungroupedMode(config settings.Settings) string {
	if !config.ServesUngrouped() {
		return ""
	}
	return config.Ungrouped
}
