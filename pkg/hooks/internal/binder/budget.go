package binder

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"tailscale.com/util/mak"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/egressconfig"
	"github.com/tailsyncer/tailsyncer/internal/proxy/ingressconfig"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// A limit bounds what one namespace or one group has, over all Shards.
type limit string

const (
	claimsOf       limit = "claims"
	retainedOf     limit = "retained"
	namespaceBytes limit = "bytes"
	groupBytes     limit = "group"
)

func (l limit) key(name string) string { return string(l) + " " + name }

// bounds returns how much is allowed, and how near to that the Shards start to be told what the others use.
func (l limit) bounds(config settings.Settings) (most, margin int) {
	switch l {
	case groupBytes:
		return ingressconfig.Budget, 2 * v1alpha1.MaxClaimBytes
	case namespaceBytes:
		return ingressconfig.NamespaceBudget(config.MaxClaimsPerNamespace), 2 * v1alpha1.MaxClaimBytes
	default:
		return config.MaxClaimsPerNamespace, 2 * names.ShardCount
	}
}

// usage has the amount in use of each limit, by key.
type usage map[string]int

func (u usage) plus(other usage) usage {
	sum := maps.Clone(u)
	for key, amount := range other {
		sum[key] += amount
	}
	return sum
}

// less leaves out the keys of which nothing is left.
func (u usage) less(other usage) (rest usage) {
	for key, amount := range u {
		if amount > other[key] {
			mak.Set(&rest, key, amount-other[key])
		}
	}
	return rest
}

func (u usage) nearLimits(config settings.Settings, all groups) (near usage) {
	for key, amount := range u {
		kind, name, _ := strings.Cut(key, " ")
		most, margin := limit(kind).bounds(config)
		if limit(kind) == groupBytes && all[name] != nil && all[name].Router {
			margin = v1alpha1.MaxRoutedClaimBytes
		}
		if amount > most-margin {
			mak.Set(&near, key, amount)
		}
	}
	return near
}

// fullNamespaces names those that may make no more claims. Their Ingresses and Services learn of it
// from the Binder's status, and then make no Exposure.
func (u usage) fullNamespaces(config settings.Settings) (full []string) {
	for key, amount := range u {
		if namespace, found := strings.CutPrefix(key, claimsOf.key("")); found && amount >= config.MaxClaimsPerNamespace {
			full = append(full, namespace)
		}
	}
	slices.Sort(full)
	return full
}

// budget counts what one sync grants against the limits. What is already bound stays; only growth is refused.
// Shards that grant at the same moment can together pass a limit, since each knows only the others' last tallies.
type budget struct {
	settings       settings.Settings
	own, elsewhere usage
}

func newBudget(config settings.Settings, elsewhere usage) *budget {
	return &budget{config, usage{}, elsewhere}
}

func (b *budget) addNames(services webhook.Set[v1alpha1.VIPService]) {
	for _, service := range services {
		if service.DeletionTimestamp == nil {
			b.add(nameCost(&service.Spec), 1)
		}
		if spec := &service.Spec; spec.InUse() && spec.Offer.UsesRouter() {
			// Only the group knows how large the certificates are, and which are shared.
			b.add(cost{spec.Holder.Account(), spec.Groups(), cmp.Or(service.Report().Router, &v1alpha1.RouterState{}).Bytes}, 1)
		}
		if service.Spec.Phase == v1alpha1.PhaseRetained {
			b.own[retainedOf.key(service.Spec.Holder.Account())]++
		}
	}
}

func (b *budget) addRoutes(routes webhook.Set[v1alpha1.EgressRoute]) {
	for _, route := range routes {
		b.add(routeCost(&route.Spec), 1)
	}
}

// room is negative if a limit has been passed.
func (b *budget) room(l limit, name string) int {
	most, _ := l.bounds(b.settings)
	return most - b.own[l.key(name)] - b.elsewhere[l.key(name)]
}

// takeOne counts one more if there is room, and reports whether there was.
func (b *budget) takeOne(l limit, name string) bool {
	fits := b.room(l, name) > 0
	if fits {
		b.own[l.key(name)]++
	}
	return fits
}

// cost is the bytes of config that one name or route takes.
type cost struct {
	namespace string
	groups    []string
	bytes     int
}

func nameCost(spec *v1alpha1.VIPServiceSpec) cost {
	if !spec.InUse() {
		return cost{}
	}
	return cost{spec.Holder.Namespace, spec.Groups(), ingressconfig.Cost(spec)}
}

func routeCost(spec *v1alpha1.EgressRouteSpec) cost {
	if spec.Egress == nil {
		return cost{}
	}
	return cost{spec.Holder.Namespace, []string{spec.ProxyGroup}, egressconfig.Cost(spec.Egress)}
}

func (b *budget) add(c cost, sign int) {
	b.own[namespaceBytes.key(c.namespace)] += sign * c.bytes
	for _, name := range c.groups {
		b.own[groupBytes.key(name)] += sign * c.bytes
	}
}

// replace counts next in place of old, or says why it does not fit.
func (b *budget) replace(c *claim, old, next cost) *v1alpha1.Problem {
	b.add(old, -1)
	problem := b.check(c, old, next)
	if problem != nil {
		next = old
	}
	b.add(next, 1)
	return problem
}

// fits says why there is no room for something new, and counts nothing.
func (b *budget) fits(c *claim, next cost) *v1alpha1.Problem { return b.check(c, cost{}, next) }

var needsServerSideApply = v1alpha1.Problemf(reasons.NeedsServerSideApply,
	"nothing new is served until an administrator starts Metacontroller with --apply-strategy=server-side-apply")

func (b *budget) check(c *claim, old, next cost) *v1alpha1.Problem {
	grows := next.bytes > old.bytes
	if grows && c.defaultApply() {
		return needsServerSideApply
	}
	if grows && next.bytes > b.room(namespaceBytes, next.namespace) {
		most, _ := namespaceBytes.bounds(b.settings)
		return v1alpha1.Problemf(reasons.ClaimTooLarge, "namespace %s would have more than its %d KiB of proxy config; "+
			"remove routes or ports, or ask an administrator to raise --max-claims-per-namespace", next.namespace, most>>10)
	}
	for _, name := range next.groups {
		if (grows || !slices.Contains(old.groups, name)) && next.bytes > b.room(groupBytes, name) {
			return groupFull(name)
		}
	}
	return nil
}

func groupFull(name string) *v1alpha1.Problem {
	return v1alpha1.Problemf(reasons.GroupFull,
		"ProxyGroup %q has no room for this in its %d KiB of config; use another group", name, ingressconfig.Budget>>10)
}
