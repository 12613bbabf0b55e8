// Package proxyconfig writes the config file of one replica, in the format of
// its image, and reads back what was written. It does no I/O.
package proxyconfig

import (
	"encoding/json"
	"fmt"
	"net/netip"
	"slices"

	"tailscale.com/ipn"
	"tailscale.com/kube/k8s-proxy/conf"
	"tailscale.com/kube/kubetypes"
	"tailscale.com/tailcfg"
	"tailscale.com/types/opt"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

// A running proxy exits if its file goes away, so these names must never change.
const (
	tailscaledFile = "cap-106.hujson"
	// relayFile keeps an image that predates the relay's settings from loading them.
	relayFile = "cap-142.hujson"
)

// Replica is what differs between replicas, or changes as they run.
type Replica struct {
	AuthKey         tailnet.Secret
	Advertised      []string
	StaticEndpoints []netip.AddrPort
	// APIServerService is the Tailscale Service that k8s-proxy answers for.
	APIServerService string
}

// Files returns the data of a replica's config Secret.
func Files(group workload.Group, ordinal int, config Replica) map[string][]byte {
	var content any = tailscaledConfig(group, ordinal, config)
	if group.Is(tailscale.TypeKubeAPIServer) {
		content = k8sProxyConfig(group, ordinal, config)
	}
	text, _ := json.Marshal(content) // Both types are made for JSON.
	return map[string][]byte{fileName(group): text}
}

// Read is the reverse of [Files]. It also reads the stock operator's files, and
// takes a damaged one for empty.
func Read(group workload.Group, files map[string][]byte) Replica {
	// The two formats agree on the fields that they share.
	var file struct {
		AuthKey                    string
		AdvertiseServices          []string
		StaticEndpoints            []netip.AddrPort
		RelayServerStaticEndpoints []netip.AddrPort
		APIServerProxy             struct{ ServiceName string }
	}
	if json.Unmarshal(files[fileName(group)], &file) != nil {
		return Replica{}
	}
	return Replica{
		AuthKey:          tailnet.Secret(file.AuthKey),
		Advertised:       file.AdvertiseServices,
		StaticEndpoints:  slices.Concat(file.StaticEndpoints, file.RelayServerStaticEndpoints),
		APIServerService: file.APIServerProxy.ServiceName,
	}
}

// BootDigest changes with the settings that a group's proxies read only when
// they start. It is "" for tailscaled, which reloads them all.
//
// It takes in the static endpoints' addresses and port ranges, and not each
// replica's port, so that scaling leaves it alone.
func BootDigest(group workload.Group, addresses []netip.Addr) string {
	if !group.Is(tailscale.TypeKubeAPIServer) {
		return ""
	}
	var ranges []tailscale.PortRange
	if static := group.Class.StaticEndpoints; static != nil {
		ranges = static.NodePort.Ports
	}
	return names.Digest(16, string(group.APIServerMode()), group.Settings.LoginServer, group.Settings.LogLevel,
		fmt.Sprint(group.Class.Metrics.Enable, addresses, ranges))
}

func fileName(group workload.Group) string {
	switch {
	case group.Is(tailscale.TypeKubeAPIServer):
		return kubetypes.KubeAPIServerConfigFile
	case group.Is(tailscale.TypePeerRelay):
		return relayFile
	default:
		return tailscaledFile
	}
}

func tailscaledConfig(group workload.Group, ordinal int, config Replica) ipn.ConfigVAlpha {
	file := ipn.ConfigVAlpha{
		Version: "alpha0",
		// containerboot could not set the serve config of a locked proxy.
		Locked:            opt.False,
		ServerURL:         optional(group.Settings.LoginServer),
		AuthKey:           optional(string(config.AuthKey)),
		Hostname:          new(group.DeviceHostname(ordinal)),
		AcceptDNS:         opt.False,
		AcceptRoutes:      opt.NewBool(group.Class.Tailscale.AcceptRoutes),
		AdvertiseServices: config.Advertised,
	}
	if group.Is(tailscale.TypePeerRelay) {
		file.RelayServerPort = new(uint16(workload.RelayPort))
		file.RelayServerStaticEndpoints = config.StaticEndpoints
	} else {
		file.StaticEndpoints = config.StaticEndpoints
	}
	return file
}

func k8sProxyConfig(group workload.Group, ordinal int, config Replica) conf.VersionedConfig {
	return conf.VersionedConfig{Version: "v1alpha1", ConfigV1Alpha1: &conf.ConfigV1Alpha1{
		AuthKey:            optional(string(config.AuthKey)),
		State:              new("kube:" + replica.Name(group.Name, ordinal)),
		LogLevel:           optional(group.Settings.LogLevel),
		App:                new(kubetypes.AppProxyGroupKubeAPIServer),
		ServerURL:          optional(group.Settings.LoginServer),
		LocalPort:          new(uint16(workload.DefaultLocalPort)),
		MetricsEnabled:     opt.NewBool(group.Class.Metrics.Enable),
		HealthCheckEnabled: opt.True,
		Hostname:           new(group.DeviceHostname(ordinal)),
		AcceptRoutes:       opt.NewBool(group.Class.Tailscale.AcceptRoutes),
		AdvertiseServices:  config.Advertised,
		StaticEndpoints:    config.StaticEndpoints,
		APIServerProxy: &conf.APIServerProxyConfig{
			Enabled:     opt.True,
			Mode:        new(kubetypes.APIServerProxyMode(group.APIServerMode())),
			ServiceName: optional(tailcfg.ServiceName(config.APIServerService)),
			IssueCerts:  opt.NewBool(ordinal == 0),
		},
	}}
}

func optional[T ~string](value T) *T {
	if value == "" {
		return nil
	}
	return &value
}
