package binder

import (
	"slices"
	"sync"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/ingressconfig"
)

// averageClaimBytes times the cap on claims is the config that a namespace may
// have, so that a few huge claims cannot fill a group that others use.
const averageClaimBytes = 256

// budget keeps each group's config within what Kubernetes can store. What is
// already bound stays; only growth is refused.
type budget struct {
	namespaceLimit int
	// used is added up on first need, which a settled cluster never has.
	used func() *usage
}

type usage struct{ byGroup, byNamespace map[string]int }

// cost is the bytes of config that one name or route takes.
type cost struct {
	namespace string
	groups    []string
	bytes     int
}

func newBudget(observed children, maxClaims int) *budget {
	return &budget{
		namespaceLimit: max(maxClaims*averageClaimBytes, v1alpha1.MaxClaimBytes),
		used: sync.OnceValue(func() *usage {
			used := &usage{map[string]int{}, map[string]int{}}
			for _, service := range observed.VIPServices {
				if service.DeletionTimestamp == nil {
					used.add(nameCost(&service.Spec), 1)
				}
			}
			for _, route := range observed.EgressRoutes {
				used.add(routeCost(&route.Spec), 1)
			}
			return used
		}),
	}
}

func nameCost(spec *v1alpha1.VIPServiceSpec) cost {
	if !spec.InUse() {
		return cost{}
	}
	return cost{spec.Holder.Namespace, spec.Groups(), ingressconfig.Cost(spec)}
}

// routeCost is a close upper bound of an entry in the egress config.
func routeCost(spec *v1alpha1.EgressRouteSpec) cost {
	if spec.Egress == nil {
		return cost{}
	}
	const entryBytes, portBytes = 320, 56
	return cost{spec.Holder.Namespace, []string{spec.ProxyGroup}, entryBytes + len(spec.Egress.FQDN) + portBytes*len(spec.Egress.Ports)}
}

func (u *usage) add(c cost, sign int) {
	u.byNamespace[c.namespace] += sign * c.bytes
	for _, name := range c.groups {
		u.byGroup[name] += sign * c.bytes
	}
}

// replace counts next in place of old, or says why it does not fit.
func (b *budget) replace(c *claim, old, next cost) *v1alpha1.Problem {
	used := b.used()
	used.add(old, -1)
	problem := b.check(c, old, next)
	if problem != nil {
		next = old
	}
	used.add(next, 1)
	return problem
}

// fits says why there is no room for something new, and counts nothing.
func (b *budget) fits(c *claim, next cost) *v1alpha1.Problem { return b.check(c, cost{}, next) }

var needsServerSideApply = v1alpha1.Problemf(reasons.NeedsServerSideApply,
	"nothing new is served until an administrator starts Metacontroller with --apply-strategy=server-side-apply")

func (b *budget) check(c *claim, old, next cost) *v1alpha1.Problem {
	used, grows := b.used(), next.bytes > old.bytes
	if grows && c.defaultApply {
		return needsServerSideApply
	}
	if grows && used.byNamespace[next.namespace]+next.bytes > b.namespaceLimit {
		return v1alpha1.Problemf(reasons.ClaimTooLarge,
			"namespace %s would have more than its %d KiB of proxy config; remove routes or ports, or ask an administrator to raise --max-claims-per-namespace",
			next.namespace, b.namespaceLimit>>10)
	}
	for _, name := range next.groups {
		if (grows || !slices.Contains(old.groups, name)) && used.byGroup[name]+next.bytes > ingressconfig.Budget {
			return v1alpha1.Problemf(reasons.GroupFull,
				"ProxyGroup %q has no room for this in its %d KiB of config; use another group", name, ingressconfig.Budget>>10)
		}
	}
	return nil
}
