package binder

import (
	"slices"
	"sync"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/ingressconfig"
)

// averageClaimBytes times the cap on claims is the config that a namespace may
// have, so that a few huge claims cannot fill a group that others share.
const averageClaimBytes = 256

// room keeps each group's config within what Kubernetes can store. What has
// been granted stays; only growth is refused.
type room struct {
	groupLimit     int
	namespaceLimit int
	// used is added up on first need, which a settled cluster never has.
	used func() *usage
}

type usage struct{ byGroup, byNamespace map[string]int }

// share is the bytes of config that one name or route takes.
type share struct {
	namespace string
	groups    []string
	bytes     int
}

func newRoom(observed children, claims []*claim, maxClaims int) *room {
	return &room{
		groupLimit:     ingressconfig.Budget(slices.ContainsFunc(claims, func(c *claim) bool { return c.defaultApply })),
		namespaceLimit: max(maxClaims*averageClaimBytes, v1alpha1.MaxClaimBytes),
		used: sync.OnceValue(func() *usage {
			used := &usage{map[string]int{}, map[string]int{}}
			for _, service := range observed.VIPServices {
				if service.DeletionTimestamp == nil {
					used.add(nameShare(&service.Spec), 1)
				}
			}
			for _, route := range observed.EgressRoutes {
				used.add(routeShare(&route.Spec), 1)
			}
			return used
		}),
	}
}

func nameShare(spec *v1alpha1.VIPServiceSpec) share {
	if !spec.InUse() {
		return share{}
	}
	return share{spec.Holder.Namespace, spec.Groups(), ingressconfig.Cost(spec)}
}

// routeShare is a close upper bound of an entry in the egress config.
func routeShare(spec *v1alpha1.EgressRouteSpec) share {
	if spec.Egress == nil {
		return share{}
	}
	const entryBytes, portBytes = 320, 56
	return share{spec.Holder.Namespace, []string{spec.ProxyGroup}, entryBytes + len(spec.Egress.FQDN) + portBytes*len(spec.Egress.Ports)}
}

func (u *usage) add(s share, sign int) {
	u.byNamespace[s.namespace] += sign * s.bytes
	for _, name := range s.groups {
		u.byGroup[name] += sign * s.bytes
	}
}

// exchange gives up one share for another, or says why there is no room.
func (r *room) exchange(old, next share) *v1alpha1.Problem {
	used := r.used()
	used.add(old, -1)
	problem := r.check(used, old, next)
	if problem != nil {
		next = old
	}
	used.add(next, 1)
	return problem
}

func (r *room) check(used *usage, old, next share) *v1alpha1.Problem {
	grows := next.bytes > old.bytes
	if grows && used.byNamespace[next.namespace]+next.bytes > r.namespaceLimit {
		return v1alpha1.Problemf(reasons.ClaimTooLarge,
			"namespace %s would have more than its %d KiB of proxy config; remove routes or ports, or ask an administrator to raise --max-claims-per-namespace",
			next.namespace, r.namespaceLimit>>10)
	}
	for _, name := range next.groups {
		if (grows || !slices.Contains(old.groups, name)) && used.byGroup[name]+next.bytes > r.groupLimit {
			return v1alpha1.Problemf(reasons.GroupFull,
				"ProxyGroup %q has no room for this in its %d KiB of config; use another group", name, r.groupLimit>>10)
		}
	}
	return nil
}
