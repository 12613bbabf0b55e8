package binder

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// claim is an Exposure that belongs to a source and is not being deleted.
type claim struct {
	*v1alpha1.ExposureSpec
	source v1alpha1.Source
	// exposure is the claim as it is stored. The binder may choose another group in ExposureSpec.
	exposure *v1alpha1.Exposure
	// defaulted says that the binder chose the group.
	defaulted bool
	// detour says why the claim stays in another group than it names.
	detour *v1alpha1.Problem
}

// gatherClaims returns the claims, oldest first, and the Exposures that close paths, in the same form.
func gatherClaims(exposures webhook.Set[v1alpha1.Exposure], known namespaces) (claims, closures []*claim) {
	for _, exposure := range exposures {
		switch c := claimOf(exposure, known); {
		case c == nil:
		case asksForOneThing(c.ExposureSpec):
			claims = append(claims, c)
		case len(c.Closures) > 0:
			closures = append(closures, c)
		}
	}
	slices.SortFunc(claims, byAge)
	slices.SortFunc(closures, byAge)
	return claims, closures
}

// splitClaims parts the claims that a Shard decides on from those that it is only shown, since their source is moving.
func splitClaims(claims []*claim, shard string) (own, others []*claim) {
	for _, c := range claims {
		if names.ShardOf(c.Subject()) == shard {
			own = append(own, c)
		} else if !isUnsharded(c.exposure) || shard == names.BinderShard {
			others = append(others, c)
		}
	}
	return own, others
}

// claimOf returns nil for an Exposure that is going, or has lost its source.
func claimOf(exposure *v1alpha1.Exposure, known namespaces) *claim {
	owner := metav1.GetControllerOfNoCopy(exposure)
	if owner == nil || owner.Kind == "Binder" || exposure.DeletionTimestamp != nil {
		return nil
	}
	return &claim{
		ExposureSpec: &exposure.Spec,
		source: v1alpha1.Source{
			Kind: owner.Kind, Namespace: exposure.Namespace, Name: owner.Name, UID: owner.UID, NamespaceUID: known.uid(exposure.Namespace),
			Tenant: cmp.Or(exposure.Spec.Offer, &v1alpha1.Offer{}).Tenant,
		},
		exposure: exposure,
	}
}

func asksForOneThing(spec *v1alpha1.ExposureSpec) bool {
	if spec.Device != nil {
		return spec.Offer == nil && spec.Egress == nil
	}
	return (spec.Offer == nil) != (spec.Egress == nil)
}

func byAge(a, b *claim) int {
	if order := a.Since.Compare(b.Since.Time); order != 0 {
		return order
	}
	return cmp.Or(
		strings.Compare(a.source.Namespace, b.source.Namespace),
		strings.Compare(a.source.Name, b.source.Name),
		strings.Compare(a.source.Kind, b.source.Kind),
		cmp.Compare(a.source.UID, b.source.UID),
		strings.Compare(a.hostname(), b.hostname()),
		strings.Compare(a.exposure.Name, b.exposure.Name),
	)
}

func (c *claim) hostname() string {
	if c.Offer == nil {
		return ""
	}
	return c.Offer.Hostname
}

func (c *claim) routeName() string { return names.EgressService(c.source.Namespace, c.source.Name) }

// wantedName returns the hostname of an offer or of a device.
func (c *claim) wantedName() string {
	if c.Device != nil {
		return c.Device.Hostname
	}
	return c.hostname()
}

func (c *claim) groupType() tailscale.GroupType {
	switch {
	case c.Egress != nil:
		return tailscale.TypeEgress
	case c.Offer.APIServer:
		return tailscale.TypeKubeAPIServer
	default:
		return tailscale.TypeIngress
	}
}

// inGroup returns a copy of the claim that names a group.
func (c *claim) inGroup(name string) *claim {
	changed := *c
	changed.ExposureSpec = new(*c.ExposureSpec)
	changed.ProxyGroup = name
	return &changed
}

// defaultApply reports whether Metacontroller wrote the Exposure without server-side apply.
func (c *claim) defaultApply() bool { return webhook.AppliedByDefault(c.exposure) }

// bound reports whether the claim's source has a record for it that is more than a refusal.
func (c *claim) bound(observed records) bool {
	switch {
	case c.Offer != nil:
		service := observed.VIPServices[c.Offer.Hostname]
		return service != nil && (nameOf(service.Spec.Holder) == nameOf(c.source) || hasPart(&service.Spec, c.source))
	case c.Device != nil:
		proxy := observed.DedicatedProxies[proxyName(c.source)]
		return proxy != nil && proxy.Spec.Device != nil
	default:
		route := observed.EgressRoutes[c.routeName()]
		return route != nil && route.Spec.Egress != nil
	}
}

// granted reports whether the claim has its address, its device or its route.
func (c *claim) granted(observed records) bool {
	switch {
	case !c.bound(observed):
		return false
	case c.Offer != nil:
		service := observed.VIPServices[c.Offer.Hostname]
		return service.Spec.Phase == v1alpha1.PhaseBound && hasAddress(service)
	case c.Device != nil:
		return observed.DedicatedProxies[proxyName(c.source)].Spec.Runs()
	default:
		return true
	}
}

// admit returns the claims that fit their namespace's cap, each with its group, and those that do not. It counts them in the budget.
// A claim that has been admitted before stays, so the newest are the ones left out.
//
// Whatever has a record counts: a claim that is refused, a source's closures, and a name that is kept
// for its holder. A claim that is leaving does not, since its successor does.
func (f *facts) admit(claims, others []*claim, answers webhook.Set[v1alpha1.Answer], budget *budget) (admitted, overCap []*claim) {
	for _, c := range others {
		if len(c.Closures) > 0 && c.exposure.Labels[names.LabelShard] == f.owner.labels[names.LabelShard] {
			budget.own[claimsOf.key(c.source.Namespace)]++
		}
	}
	stays, claimed := make([]bool, len(claims)), sets.New[string]()
	for i, c := range claims {
		stays[i] = c.bound(f.records) || !c.Leaving && (wasAdmitted(c, answers) || c.Device != nil && f.heldName(c, others) != nil)
		if stays[i] && !c.Leaving {
			budget.own[claimsOf.key(c.source.Account())]++
		}
		if c.bound(f.records) {
			claimed.Insert(c.hostname())
		}
	}
	for name, service := range f.records.VIPServices {
		spec := &service.Spec
		kept := spec.Phase == v1alpha1.PhaseRetained && spec.KeepSeconds > 0 && !spec.Restored && !claimed.Has(name)
		if kept && f.owner.labels[names.LabelShard] != "" && !f.succeeded(spec) {
			budget.own[claimsOf.key(spec.Holder.Account())]++
		}
	}

	for i, c := range claims {
		switch {
		case stays[i], !c.Leaving && budget.takeOne(claimsOf, c.source.Account()):
			admitted = append(admitted, f.withDefaultGroup(c))
		case !c.Leaving:
			overCap = append(overCap, c)
		}
	}
	return admitted, overCap
}

// withDefaultGroup gives a group to a claim that names none. A claim stays in
// the group that serves it for as long as that is among the defaults.
func (f *facts) withDefaultGroup(c *claim) *claim {
	if c.ProxyGroup != "" || c.Device != nil {
		return c
	}
	current, chosen := "", ""
	if service := f.records.VIPServices[c.hostname()]; service != nil {
		current = service.Spec.ProxyGroup
	} else if route := f.records.EgressRoutes[c.routeName()]; route != nil {
		current = route.Spec.ProxyGroup
	}
	needsRouter := c.Offer != nil && c.Offer.Routed != nil
	if candidates := f.groups.defaults(c.groupType(), needsRouter, f.rules.For(c.source.Namespace)); len(candidates) > 0 {
		chosen = candidates[max(slices.Index(candidates, current), 0)]
	}
	c = c.inGroup(chosen)
	c.defaulted = true
	return c
}

// checkPolicies says why a claim may not be served by a group, or returns nil.
func (f *facts) checkPolicies(c *claim, group string) *v1alpha1.Problem {
	tenant := f.rules.For(c.source.Account())
	ofSource := f.rules.For(c.source.Namespace).CheckGroup(c.groupType(), group)
	if problem := cmp.Or(ofSource, tenant.CheckGroup(c.groupType(), group)); problem != nil {
		return problem
	}
	if c.Egress != nil {
		var had *v1alpha1.Egress
		if route := f.records.EgressRoutes[c.routeName()]; route != nil && sameObject(f.holderOf(route, route.Spec.Holder), c.source) {
			had = route.Spec.Egress
		}
		return tenant.CheckEgress(c.Egress, had)
	}
	var had *v1alpha1.Offer
	if service := cmp.Or(f.records.VIPServices[c.hostname()], f.remade[c.hostname()]); service != nil {
		holder := f.holderOf(service, service.Spec.Holder)
		if sameObject(holder, c.source) || hasPart(&service.Spec, c.source) && sameNamespace(holder, c.source) {
			had = &service.Spec.Offer
		}
	}
	return tenant.CheckOffer(c.Offer, had)
}
