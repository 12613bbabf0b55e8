package vipservice

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/claim"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/ingress"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/service"
)

// Holders are the related objects that tell whether a hostname is still asked for.
//
// The binder sees only that a claim has gone. It may have been deleted by mistake,
// refused by a policy, or be yet to come from a backup. So a VIPService that has
// lost its claim looks at the holder itself, and tells the binder in its status.
type Holders struct {
	Ingresses   webhook.Set[networkingv1.Ingress] `json:"Ingress.networking.k8s.io/v1"`
	Services    webhook.Set[corev1.Service]       `json:"Service.v1"`
	StockGroups webhook.Set[tailscale.ProxyGroup] `json:"ProxyGroup.tailscale.com/v1alpha1"`
	OwnGroups   webhook.Set[tailscale.ProxyGroup] `json:"ProxyGroup.tailsyncer.dev/v1alpha1"`
	Binders     webhook.Set[v1alpha1.Binder]      `json:"Binder.tailsyncer.dev/v1alpha1"`
}

// holderRules select the Holders of a VIPService that has lost its claim or is being
// deleted. Both raise the generation, so the rules cost a served name nothing.
func (c controller) holderRules(vip *v1alpha1.VIPService) []webhook.Rule {
	spec, kind := &vip.Spec, kinds.Find(vip.Spec.Holder.Kind)
	deleted := vip.DeletionTimestamp != nil && spec.InUse()
	if kind == nil || (!deleted && spec.KeepSeconds == 0) {
		return nil
	}
	holder := webhook.Named(kind.Resource(c.settings.APIGroup), spec.Holder.Name)
	if kind.Namespaced {
		holder = holder.In(spec.Holder.Namespace)
	}
	return append(claim.Rules(c.settings), holder)
}

// holderWish returns what the holder wants with the hostname. A changed flag is no act of the
// holder, so it is enough that it asks for the name under the terms on which it had it.
func (c controller) holderWish(vip *v1alpha1.VIPService, seen Holders) claim.Wish {
	return max(wishUnder(c.settings, vip, seen), wishUnder(vip.Spec.Offer.Terms.Restore(c.settings), vip, seen))
}

// wishUnder goes by the holder's name, so an object that replaces it counts as the holder.
func wishUnder(config settings.Settings, vip *v1alpha1.VIPService, seen Holders) claim.Wish {
	holder, wants := vip.Spec.Holder, vip.Spec.Restored
	groups := claim.Related{StockGroups: present(seen.StockGroups), OwnGroups: present(seen.OwnGroups)}
	switch holder.Kind {
	case kinds.Ingress.Name:
		if object := seen.Ingresses.Get(holder.Namespace, holder.Name); object != nil {
			return ingress.WishFor(object, vip, groups, config)
		}
	case kinds.Service.Name:
		if object := seen.Services.Get(holder.Namespace, holder.Name); object != nil {
			return service.WishFor(object, vip, groups, config)
		}
	case kinds.ProxyGroup.Name:
		if group := cmp.Or(seen.OwnGroups[holder.Name], seen.StockGroups[holder.Name]); group != nil {
			wants = groupAsksFor(group, vip.Name, config)
		}
	}
	if wants {
		return claim.Wants
	}
	return claim.Left
}

func groupAsksFor(group *tailscale.ProxyGroup, hostname string, config settings.Settings) bool {
	chosen := ""
	if spec := group.Spec.KubeAPIServer; spec != nil {
		chosen = spec.Hostname
	}
	return group.DeletionTimestamp == nil && group.Spec.Type == tailscale.TypeKubeAPIServer &&
		hostname == cmp.Or(chosen, config.DefaultHostname(group.Name))
}

// present keeps only the names of a set.
func present[T any](objects webhook.Set[T]) webhook.Set[struct{}] {
	found := webhook.Set[struct{}]{}
	for name := range objects {
		found[name] = &struct{}{}
	}
	return found
}
