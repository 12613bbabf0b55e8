package proxygroup

import (
	"fmt"
	"net/netip"
	"slices"

	"tailscale.com/kube/kubetypes"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/proxy/proxyconfig"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/ignored"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/proxyset"
)

// planProxies tells the runner what the group's proxies are to do.
func planProxies(o observed, endpoints proxyset.Endpoints, traffic traffic) proxyset.Plan {
	plan := proxyset.Plan{
		Part:         proxyset.Join(proxyset.Part{Warnings: ignored.InGroup(o.group)}, traffic.Part),
		Config:       func(r proxyset.Replica) proxyconfig.Replica { return configOf(o, r, traffic) },
		Certificates: traffic.certificates,
		Audiences:    traffic.audiences,
		Lagging:      func(r proxyset.Replica) bool { return traffic.lagging(r.Replica, o.proxies.States()) },
		Stale:        traffic.hasStaleCertificate,
	}
	// tailscaled reloads all of its config, but k8s-proxy reads some only at boot.
	if o.group.Spec.Type == tailscale.TypeKubeAPIServer {
		plan.BootConfig = bootDigest(o, endpoints.Addresses)
		plan.Unready = func(r proxyset.Replica) bool {
			return endpoints.Pending[r.Ordinal] || !slices.Equal(r.Config.StaticEndpoints, endpoints.ByReplica[r.Ordinal])
		}
	}
	return plan
}

func configOf(o observed, r proxyset.Replica, traffic traffic) proxyconfig.Replica {
	advertised, service := traffic.advertised[r.Ordinal], traffic.apiServerService
	if o.proxies.TakingOver {
		advertised, service = r.Config.Advertised, r.Config.APIServerService
	}
	config := proxyconfig.Replica{Advertised: advertised}
	if o.group.Spec.Type == tailscale.TypeKubeAPIServer {
		config.APIServer = &proxyconfig.APIServer{
			StateSecret:       r.Name,
			Mode:              kubetypes.APIServerProxyMode(o.group.APIServerMode()),
			LogLevel:          o.settings.LogLevel,
			Metrics:           o.proxies.Class.Metrics.Enable,
			Service:           service,
			IssuesCertificate: r.Ordinal == 0,
		}
	}
	return config
}

// bootDigest changes with the settings that k8s-proxy reads only when it starts.
// It takes in the static endpoints' addresses and port ranges, and not each
// replica's port, so that scaling leaves it alone.
func bootDigest(o observed, addresses []netip.Addr) string {
	var ranges []tailscale.PortRange
	if static := o.proxies.Class.StaticEndpoints; static != nil {
		ranges = static.NodePort.Ports
	}
	return names.Digest(16, string(o.group.APIServerMode()), o.proxies.Tailnet.LoginServer, o.settings.LogLevel,
		fmt.Sprint(o.proxies.Class.Metrics.Enable, addresses, ranges))
}
