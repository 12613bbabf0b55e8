package proxyconfig

import (
	"bytes"
	"encoding/json"
	"net/netip"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"tailscale.com/ipn"
	"tailscale.com/kube/kubetypes"
	"tailscale.com/types/opt"

	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

// Stored is what a config Secret records of a running replica.
type Stored struct {
	LoginServer      string
	AuthKey          tailnet.Secret
	Advertised       []string
	StaticEndpoints  []netip.AddrPort
	APIServerService string
	// Routes is nil or empty as in [Routing].
	Routes  []netip.Prefix
	Padding int

	// These are only for [Stored.LoadedBy].
	hostname                   string
	acceptRoutes, appConnector bool
	relayEndpoints             []netip.AddrPort
}

// Read reads back what [Replica.Files] wrote. It also reads the stock operator's files, and
// takes a damaged one for empty.
func Read(files map[string][]byte) Stored {
	// The two formats agree on the fields that they share.
	var file struct {
		AuthKey, ServerURL         string
		Hostname                   string
		AcceptRoutes               opt.Bool
		AppConnector               ipn.AppConnectorPrefs
		AdvertiseServices          []string
		AdvertiseRoutes            []netip.Prefix
		StaticEndpoints            []netip.AddrPort
		RelayServerStaticEndpoints []netip.AddrPort
		APIServerProxy             struct{ ServiceName string }
	}
	// A Secret has only one of these files.
	text := slices.Concat(files[tailscaledFile], files[routingFile], files[relayFile], files[kubetypes.KubeAPIServerConfigFile])
	if json.Unmarshal(text, &file) != nil {
		return Stored{}
	}
	return Stored{
		LoginServer:      file.ServerURL,
		AuthKey:          tailnet.Secret(file.AuthKey),
		Advertised:       file.AdvertiseServices,
		StaticEndpoints:  slices.Concat(file.StaticEndpoints, file.RelayServerStaticEndpoints),
		APIServerService: file.APIServerProxy.ServiceName,
		Routes:           file.AdvertiseRoutes,
		Padding:          len(text) - len(bytes.TrimRight(text, " ")),
		hostname:         file.Hostname,
		acceptRoutes:     file.AcceptRoutes.EqualBool(true),
		appConnector:     file.AppConnector.Advertise,
		relayEndpoints:   file.RelayServerStaticEndpoints,
	}
}

// LoadedBy reports whether a replica's preferences agree with the config, in all that a proxy
// both reloads and reports. A config that could not be read agrees with any.
func (s Stored) LoadedBy(r *replica.Replica) bool {
	if s.hostname == "" {
		return true
	}
	got := r.Preferences()
	// An app connector adds the routes that it learns.
	routesAgree := s.Routes == nil || s.appConnector || sameSet(s.Routes, got.Routes)
	return routesAgree && s.hostname == got.Hostname && s.acceptRoutes == got.RouteAll && s.appConnector == got.AppConnector.Advertise &&
		sameSet(s.Advertised, got.AdvertiseServices) && sameSet(s.relayEndpoints, got.RelayServerStaticEndpoints)
}

func sameSet[T comparable](a, b []T) bool {
	return slices.Equal(a, b) || sets.New(a...).Equal(sets.New(b...))
}
