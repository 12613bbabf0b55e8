package render

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/tailnetpolicy"
)

// TailnetPolicy returns what a cluster, offline or running, needs of the tailnet's policy.
func TailnetPolicy(r *kube.Reader, config settings.Settings) string {
	found := tailnetpolicy.Cluster{
		DefaultTags: config.DefaultTags,
		Groups:      kube.All[tailscale.ProxyGroup](r, tailscale.ProxyGroups(config.APIGroup)),
		Names:       kube.All[v1alpha1.VIPService](r, v1alpha1.VIPServices),
		Egress:      kube.All[v1alpha1.EgressRoute](r, kinds.EgressRoute.Resource(config.APIGroup)),
		Dedicated:   kube.All[v1alpha1.DedicatedProxy](r, v1alpha1.DedicatedProxies),
		Ports:       map[types.UID][]corev1.ServicePort{},
	}
	if len(found.Dedicated) > 0 {
		for _, service := range kube.All[corev1.Service](r, kube.Services) {
			found.Ports[service.UID] = service.Spec.Ports
		}
	}
	// Beside the stock operator these kinds are its own.
	if !config.BesideStock() {
		found.Connectors = kube.All[tailscale.Connector](r, kinds.Connector.StockResource())
		found.Relays = kube.All[tailscale.PeerRelay](r, kinds.PeerRelay.StockResource())
		found.Recorders = kube.All[tailscale.Recorder](r, kinds.Recorder.StockResource())
	}
	return tailnetpolicy.Document(found)
}
