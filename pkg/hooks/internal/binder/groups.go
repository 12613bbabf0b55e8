package binder

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"
	"tailscale.com/util/mak"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/policy"
)

// group is a ProxyGroup and what its proxies report, as far as that seldom changes.
// Its methods take a nil group for one that has no replicas.
type group struct {
	Name      string              `json:"name"`
	UID       types.UID           `json:"uid"`
	Created   int64               `json:"created"`
	Type      tailscale.GroupType `json:"type"`
	Tailnet   string              `json:"tailnet,omitempty"`
	Tags      []string            `json:"tags,omitempty"`
	Userspace bool                `json:"userspace,omitzero"`
	Router    bool                `json:"router,omitzero"`
	// Default says that an administrator has marked it, and Stock that it still belongs to the stock operator.
	Default bool `json:"default,omitzero"`
	Stock   bool `json:"stock,omitzero"`
	// RestoreEnds is set if a restore made the group.
	RestoreEnds time.Time `json:"restoreEnds,omitzero"`

	Replicas int32 `json:"replicas,omitzero"`
	// Suffixes are the MagicDNS suffixes that the replicas report, that of the lowest ordinal first.
	Suffixes []string `json:"suffixes,omitempty"`
	// NotReady says why no replica can serve.
	NotReady *v1alpha1.Problem `json:"notReady,omitempty"`
	// NoHTTPS says that a replica has found HTTPS turned off on the tailnet.
	NoHTTPS bool `json:"noHTTPS,omitzero"`

	// routes are known only to the Binder, and adverts only to a Shard. reported says that the group has sent its list.
	routes   map[string]v1alpha1.RouteState
	adverts  map[string]v1alpha1.Advert
	reported bool
}

// groups holds the groups that are not being deleted, by name.
type groups map[string]*group

func observeGroups(proxyGroups webhook.Set[tailscale.ProxyGroup], lists webhook.Set[v1alpha1.NameList], config settings.Settings) groups {
	observed := groups{}
	for name, proxyGroup := range proxyGroups {
		if proxyGroup.DeletionTimestamp == nil {
			observed[name] = digest(proxyGroup, lists[names.ListForShard(names.BinderShard, name)], config)
		}
	}
	return observed
}

// digest takes a group that has sent no list at its status's word. A missing list does not mean that nothing is ready.
func digest(from *tailscale.ProxyGroup, list *v1alpha1.NameList, config settings.Settings) *group {
	g := &group{
		Name: from.Name, UID: from.UID, Created: from.CreationTimestamp.Unix(), Type: from.Spec.Type, Tailnet: from.Spec.Tailnet,
		Tags: from.Spec.Tags, Userspace: from.Userspace(), RestoreEnds: v1alpha1.RestoreEnds(from, time.Time{}).UTC(),
		Default:  names.Normalize(from.Annotations[names.AnnotationDefaultGroup]) == "true",
		Stock:    slices.Contains(from.Finalizers, names.StockFinalizer) && !metav1.HasAnnotation(from.ObjectMeta, names.AnnotationTakingOver),
		Replicas: int32(from.Replicas()), Router: from.HasRouter(),
	}
	if len(g.Tags) == 0 {
		g.Tags = config.DefaultTags
	}
	ready := meta.IsStatusConditionTrue(from.Status.Conditions, tailscale.ConditionAvailable)
	if state, _ := v1alpha1.Unpack[v1alpha1.GroupState](ptr.Deref(list, v1alpha1.NameList{}).Body); state.GroupUID == from.UID {
		g.Suffixes, g.NoHTTPS, g.routes, g.reported = state.Suffixes, state.NoHTTPS, state.Routes, true
		ready = state.Ready && len(state.Suffixes) > 0
	}
	if ready {
		return g
	}
	cause := ""
	if ready := meta.FindStatusCondition(from.Status.Conditions, v1alpha1.ConditionReady); ready != nil &&
		ready.Status == metav1.ConditionFalse && ready.Reason != reasons.GroupCreating {
		cause = " (" + ready.Reason + ")"
	}
	g.NotReady = v1alpha1.Problemf(reasons.GroupNotReady,
		"ProxyGroup %q has no ready replica%s; if this lasts, ask an administrator to run: kubectl describe proxygroup %[1]s", g.Name, cause)
	return g
}

// forShards leaves out the state of the groups that serve no hostname, so that its changes wake no Shard.
func (all groups) forShards() groups {
	shown := maps.Clone(all)
	for name, g := range all {
		if g.Type != tailscale.TypeIngress && g.Type != tailscale.TypeKubeAPIServer {
			shown[name] = &group{Name: name, Type: g.Type}
		}
	}
	return shown
}

// withAdverts returns the groups with what their lists say. Until a group has sent one, the VIPServices'
// reports stand: a missing list does not mean that nothing is advertised.
func (all groups) withAdverts(lists webhook.Set[v1alpha1.NameList], services webhook.Set[v1alpha1.VIPService]) groups {
	known := groups{}
	for name, g := range all {
		known[name] = new(*g)
	}
	for _, list := range lists {
		adverts, _ := v1alpha1.Unpack[v1alpha1.Adverts](list.Body)
		if g := known[adverts.Group]; g != nil && g.UID == adverts.GroupUID {
			g.adverts, g.reported = adverts.Names, true
		}
	}
	for hostname, service := range services {
		for _, name := range service.Spec.Groups() {
			if g := known[name]; g != nil && !g.reported {
				mak.Set(&g.adverts, hostname, lastAdvert(service, name))
			}
		}
	}
	return known
}

func lastAdvert(service *v1alpha1.VIPService, group string) v1alpha1.Advert {
	report := service.Report()
	advert := v1alpha1.Advert{
		Advertised: service.Spec.Phase == v1alpha1.PhaseDraining && hasAddress(service),
		Issuing:    report.Issuer == v1alpha1.IssuerBusy,
		Router:     report.Router,
	}
	if slices.Contains(report.ServedBy, group) {
		advert.Advertised, advert.Serving = true, max(report.Advertising, 1)
	}
	return advert
}

// find returns the named group if it is of the wanted type, or else why not.
func (all groups) find(name string, want tailscale.GroupType) (*group, *v1alpha1.Problem) {
	switch g := all[name]; {
	case name == "":
		return nil, v1alpha1.Problemf(reasons.GroupNotFound,
			"there is no ProxyGroup of type %s to be the default; ask an administrator to create one, or to mark one with %s",
			want, names.AnnotationDefaultGroup)
	case g == nil:
		return nil, v1alpha1.Problemf(reasons.GroupNotFound,
			"ProxyGroup %q does not exist; correct the tailscale.com/proxy-group annotation, "+
				"or ask an administrator to create the group", name)
	case g.Type != want:
		return nil, v1alpha1.Problemf(reasons.GroupWrongType,
			"ProxyGroup %q has type %s; name a group of type %s in the tailscale.com/proxy-group annotation", name, g.Type, want)
	case g.Stock:
		// Claiming now would register its names under a second operator ID.
		return nil, v1alpha1.Problemf(reasons.GroupNotReady,
			"ProxyGroup %q still belongs to the stock operator; ask an administrator to run: syncer takeover", name)
	default:
		return g, nil
	}
}

// forOffer returns the named group if it can serve an offer, or else why not.
func (all groups) forOffer(name string, offer *v1alpha1.Offer) (*group, *v1alpha1.Problem) {
	if offer.APIServer {
		return all.find(name, tailscale.TypeKubeAPIServer)
	}
	return all.find(name, tailscale.TypeIngress)
}

// defaults names the groups of a type that may be a namespace's default, oldest first. They are those that
// it may use and are marked, or else those that it may use on the default tailnet. If it
// may use none, they are the others, so that the claim is told which policy refuses it.
// A claim that needs a router has only groups with one to choose from, if there are any.
func (all groups) defaults(want tailscale.GroupType, needsRouter bool, tenant *policy.Tenant) []string {
	oldestFirst := slices.SortedFunc(maps.Values(all), func(a, b *group) int {
		return cmp.Or(cmp.Compare(a.Created, b.Created), strings.Compare(a.Name, b.Name))
	})
	needsRouter = needsRouter && slices.ContainsFunc(oldestFirst, func(g *group) bool { return g.Router && g.mayBeDefault() })
	var marked, unmarked, denied []string
	for _, g := range oldestFirst {
		switch {
		case g.Type != want || !g.mayBeDefault() || needsRouter && !g.Router:
		case tenant.CheckGroup(want, g.Name) != nil:
			denied = append(denied, g.Name)
		case g.Default:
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

// mayBeDefault is false for a group on another tailnet, unless an administrator has marked it.
func (g *group) mayBeDefault() bool { return g.Tailnet == "" || g.Default }

func (g *group) advert(hostname string) v1alpha1.Advert {
	if g == nil {
		return v1alpha1.Advert{}
	}
	return g.adverts[hostname]
}

// tailnet returns the group's Tailnet, or the known one if there is no group.
func (g *group) tailnet(known string) string {
	if g == nil {
		return known
	}
	return g.Tailnet
}

// fqdn returns a hostname's full name. The known one is kept unless every
// replica says otherwise: a change discards the certificate, and one replica's
// state may be corrupt.
func (g *group) fqdn(hostname, known string) string {
	if g == nil || len(g.Suffixes) == 0 || slices.Contains(g.Suffixes, strings.TrimPrefix(known, hostname+".")) {
		return known
	}
	return hostname + "." + g.Suffixes[0]
}
