// Package proxyconfig writes the config file of one replica, in the format of
// its image, and reads back what was written. It does no I/O.
package proxyconfig

import (
	"bytes"
	"encoding/json"
	"net/netip"

	"tailscale.com/ipn"
	"tailscale.com/kube/k8s-proxy/conf"
	"tailscale.com/kube/kubetypes"
	"tailscale.com/tailcfg"
	"tailscale.com/types/opt"

	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

// A running proxy exits if its file goes away, so these names must never change.
const (
	tailscaledFile = "cap-106.hujson"
	// routingFile is the first that may speak of app connectors.
	routingFile = "cap-107.hujson"
	// ServeFile holds a standalone proxy's serve config.
	ServeFile = "serve-config"
	// relayFile keeps an image that predates the relay's settings from loading them.
	relayFile = "cap-142.hujson"
)

// Replica is the config of one proxy.
type Replica struct {
	Hostname     string
	LoginServer  string
	AcceptRoutes bool
	AuthKey      tailnet.Secret
	// Advertised are Tailscale Service names.
	Advertised      []string
	StaticEndpoints []netip.AddrPort

	// Padding is how many spaces end the file. They change its bytes, which makes a proxy reload it, and not its meaning.
	Padding int

	// Routing is set for a standalone proxy, and ServeConfig if that serves an Ingress.
	Routing     *Routing
	ServeConfig []byte
	// RelayPort makes the proxy a peer relay, which the static endpoints then lead to.
	RelayPort uint16
	// APIServer is set for k8s-proxy, which has a format of its own.
	APIServer *APIServer
}

// Routing is what a proxy offers to route for the tailnet.
type Routing struct {
	// Routes replace those that the proxy advertises, even if there are none.
	// Only nil leaves them as they are.
	Routes       []netip.Prefix
	AppConnector bool
}

// APIServer is what only k8s-proxy is told.
type APIServer struct {
	StateSecret string
	Mode        kubetypes.APIServerProxyMode
	LogLevel    string
	Metrics     bool
	// Service is the Tailscale Service that it answers for.
	Service string
	// IssuesCertificate is set on one replica.
	IssuesCertificate bool
}

// Files returns the data of the replica's config Secret.
func (r Replica) Files() map[string][]byte {
	switch {
	case r.APIServer != nil:
		return r.file(kubetypes.KubeAPIServerConfigFile, r.k8sProxyConfig())
	case r.RelayPort != 0:
		return r.file(relayFile, r.tailscaledConfig())
	case r.Routing != nil:
		files := r.file(routingFile, r.routingConfig())
		if r.ServeConfig != nil {
			files[ServeFile] = r.ServeConfig
		}
		return files
	default:
		return r.file(tailscaledFile, r.tailscaledConfig())
	}
}

func (r Replica) file(name string, config any) map[string][]byte {
	text, _ := json.Marshal(config) // Both formats are made for JSON.
	return map[string][]byte{name: append(text, bytes.Repeat([]byte(" "), r.Padding)...)}
}

func (r Replica) tailscaledConfig() ipn.ConfigVAlpha {
	file := ipn.ConfigVAlpha{
		Version: "alpha0",
		// containerboot could not set the serve config of a locked proxy.
		Locked:            opt.False,
		ServerURL:         optional(r.LoginServer),
		AuthKey:           optional(string(r.AuthKey)),
		Hostname:          new(r.Hostname),
		AcceptDNS:         opt.False,
		AcceptRoutes:      opt.NewBool(r.AcceptRoutes),
		AdvertiseServices: r.Advertised,
	}
	if r.RelayPort != 0 {
		file.RelayServerPort = new(r.RelayPort)
		file.RelayServerStaticEndpoints = r.StaticEndpoints
	} else {
		file.StaticEndpoints = r.StaticEndpoints
	}
	return file
}

// routingConfig can hold an empty list of routes, which ipn.ConfigVAlpha omits.
type routingConfig struct {
	ipn.ConfigVAlpha
	AdvertiseRoutes []netip.Prefix `json:",omitzero"`
}

func (r Replica) routingConfig() routingConfig {
	file := routingConfig{ConfigVAlpha: r.tailscaledConfig(), AdvertiseRoutes: r.Routing.Routes}
	// A stateful filter would drop what the cluster sends to the tailnet through the proxy.
	file.NoStatefulFiltering = opt.True
	file.AppConnector = &ipn.AppConnectorPrefs{Advertise: r.Routing.AppConnector}
	return file
}

func (r Replica) k8sProxyConfig() conf.VersionedConfig {
	return conf.VersionedConfig{Version: "v1alpha1", ConfigV1Alpha1: &conf.ConfigV1Alpha1{
		AuthKey:            optional(string(r.AuthKey)),
		State:              new("kube:" + r.APIServer.StateSecret),
		LogLevel:           optional(r.APIServer.LogLevel),
		App:                new(kubetypes.AppProxyGroupKubeAPIServer),
		ServerURL:          optional(r.LoginServer),
		LocalPort:          new(uint16(workload.DefaultLocalPort)),
		MetricsEnabled:     opt.NewBool(r.APIServer.Metrics),
		HealthCheckEnabled: opt.True,
		Hostname:           new(r.Hostname),
		AcceptRoutes:       opt.NewBool(r.AcceptRoutes),
		AdvertiseServices:  r.Advertised,
		StaticEndpoints:    r.StaticEndpoints,
		APIServerProxy: &conf.APIServerProxyConfig{
			Enabled:     opt.True,
			Mode:        new(r.APIServer.Mode),
			ServiceName: optional(tailcfg.ServiceName(r.APIServer.Service)),
			IssueCerts:  opt.NewBool(r.APIServer.IssuesCertificate),
		},
	}}
}

func optional[T ~string](value T) *T {
	if value == "" {
		return nil
	}
	return &value
}
