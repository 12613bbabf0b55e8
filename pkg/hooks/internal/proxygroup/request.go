package proxygroup

import (
	discoveryv1 "k8s.io/api/discovery/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/proxyset"
)

type request = webhook.Request[tailscale.ProxyGroup, children, related]

type children struct {
	proxyset.Children
	EndpointSlices webhook.Set[discoveryv1.EndpointSlice] `json:"EndpointSlice.discovery.k8s.io/v1"`
	Exposures      webhook.Set[v1alpha1.Exposure]         `json:"Exposure.tailsyncer.dev/v1alpha1"`
	RouterConfigs  webhook.Set[v1alpha1.RouterConfig]     `json:"RouterConfig.tailsyncer.dev/v1alpha1"`
	// Reports are rebuilt whole, so only their names are read.
	Reports webhook.Set[struct{}] `json:"NameList.tailsyncer.dev/v1alpha1"`
}

type related struct {
	proxyset.Related
	VIPServices  webhook.Set[v1alpha1.VIPService]  `json:"VIPService.tailsyncer.dev/v1alpha1"`
	Lists        webhook.Set[v1alpha1.NameList]    `json:"NameList.tailsyncer.dev/v1alpha1"`
	EgressRoutes webhook.Set[v1alpha1.EgressRoute] `json:"EgressRoute.tailsyncer.dev/v1alpha1"`
}

func (c controller) customize(group *tailscale.ProxyGroup) []webhook.Rule {
	spec := specOf(group, c.settings)
	rules := append(proxyset.Rules(spec), c.tailnets.Rule(group.Spec.Tailnet))
	if class := className(group, c.settings); class != "" {
		rules = append(rules, webhook.Named(tailscale.ProxyClasses(c.settings.APIGroup), class), spec.NodePortRule())
	}

	served := names.GroupLabel(group.Name)
	switch group.Spec.Type {
	case tailscale.TypeIngress:
		return append(rules, webhook.WithLabel(v1alpha1.NameLists, served))
	case tailscale.TypeKubeAPIServer:
		return append(rules, webhook.WithLabel(v1alpha1.VIPServices, names.SourceLabel(group.UID)), webhook.WithLabel(v1alpha1.NameLists, served))
	case tailscale.TypeEgress:
		rules = append(rules, spec.NetworkPolicyRules()...)
		// A route's Service may still be another group's, and its name cannot be known here.
		return append(rules, webhook.WithLabel(v1alpha1.EgressRoutes, served), spec.NotOwn(webhook.All(proxyset.Services)).In(spec.Namespace))
	default:
		return rules
	}
}
