package replica

import (
	"bytes"
	"reflect"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"tailscale.com/ipn"
	"tailscale.com/kube/ingressservices"
	"tailscale.com/kube/kubetypes"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
)

// prefs is the little that we need of tailscaled's preferences. The rest holds
// private keys, and is never decoded.
type prefs struct {
	nodeID     string
	advertised map[string]bool
	// refusesRoutes is false unless the preferences say so.
	refusesRoutes bool
}

// servedConfig is an ipn.ServeConfig whose entries are decoded one at a time.
type servedConfig struct {
	Services map[string]jsontext.Value
	Web      map[string]jsontext.Value
}

func (r *Replica) profile() string { return string(r.state[string(ipn.CurrentProfileStateKey)]) }

func (r *Replica) parsePrefs() prefs {
	stored := parse[struct {
		AdvertiseServices []string
		RouteAll          *bool
		Config            struct{ NodeID string }
	}](r.state[r.profile()])

	parsed := prefs{nodeID: stored.Config.NodeID, advertised: make(map[string]bool, len(stored.AdvertiseServices))}
	parsed.refusesRoutes = stored.RouteAll != nil && !*stored.RouteAll
	for _, service := range stored.AdvertiseServices {
		parsed.advertised[service] = true
	}
	return parsed
}

func (r *Replica) parseServedConfig() servedConfig {
	return parse[servedConfig](r.state["_serve_"+strings.TrimPrefix(r.profile(), "profile-")])
}

// Advertises reports whether the live Pod tells the tailnet that it serves a hostname.
func (r *Replica) Advertises(hostname string) bool {
	return r.Live() && r.prefs().advertised[names.TailscaleService(hostname)]
}

// ServesHTTP reports whether the live Pod has applied a serve config with port 80 of its own name.
func (r *Replica) ServesHTTP() bool { return r.Live() && r.serving().Web[r.FQDN()+":80"] != nil }

// Issues reports whether the replica's serve config keeps a certificate loop
// running for a hostname.
func (r *Replica) Issues(hostname string) bool {
	if !r.Live() {
		return false
	}
	// This runs for every name of a group, so it leaves the handlers undecoded.
	config := parse[struct {
		TCP map[string]ipn.TCPPortHandler
		Web map[string]struct{}
	}](r.serving().Services[names.TailscaleService(hostname)])
	for address := range config.Web {
		if strings.HasSuffix(address, ":443") {
			return true
		}
	}
	for _, handler := range config.TCP {
		if handler.HTTPS || handler.TerminateTLS != "" {
			return true
		}
	}
	return false
}

// WouldReject reports whether the replica would crash on a hostname's new serve
// config entry, because it changes what kind of thing a live port serves.
func (r *Replica) WouldReject(hostname string, entry []byte) bool {
	current := r.serving().Services[names.TailscaleService(hostname)]
	if !r.Live() || current == nil || bytes.Equal(current, entry) {
		return false
	}
	wanted := parse[ipn.ServiceConfig](entry).TCP
	for port, handler := range parse[ipn.ServiceConfig](current).TCP {
		if next := wanted[port]; handler != nil && next != nil && serveType(handler) != serveType(next) {
			return true
		}
	}
	return false
}

func serveType(handler *ipn.TCPPortHandler) string {
	switch {
	case handler.HTTP:
		return "http"
	case handler.HTTPS:
		return "https"
	case handler.TerminateTLS != "":
		return "tls"
	default:
		return "tcp"
	}
}

// Translates reports whether the replica has a hostname's address translation
// in place for the Pod's current addresses.
func (r *Replica) Translates(hostname string, want ingressservices.Config) bool {
	status := r.ingress()
	got := status.Configs[names.TailscaleService(hostname)]
	return r.reportsOwnIPs(status.PodIPv4, status.PodIPv6) &&
		sameMapping(got.IPv4Mapping, want.IPv4Mapping) && sameMapping(got.IPv6Mapping, want.IPv6Mapping)
}

func sameMapping(a, b *ingressservices.Mapping) bool {
	return a == b || (a != nil && b != nil && *a == *b)
}

// reportsOwnIPs tells this Pod's report from one that its predecessor left.
func (r *Replica) reportsOwnIPs(reportedIPv4, reportedIPv6 string) bool {
	ipv4, ipv6 := r.PodIPs()
	return r.Live() && ipv4+ipv6 != "" && ipv4 == reportedIPv4 && ipv6 == reportedIPv6
}

// HasEntry reports whether the live Pod has applied a hostname's serve config entry. It compares values, not bytes.
func (r *Replica) HasEntry(hostname string, entry []byte) bool {
	applied := r.serving().Services[names.TailscaleService(hostname)]
	return r.Live() && reflect.DeepEqual(parse[ipn.ServiceConfig](applied), parse[ipn.ServiceConfig](entry))
}

// HTTPSEndpoint returns the name under which the live Pod has applied its serve
// config, or "".
func (r *Replica) HTTPSEndpoint() string {
	if !r.Live() || names.Normalize(string(r.state[kubetypes.KeyHTTPSEndpoint])) != r.FQDN() {
		return ""
	}
	return r.FQDN()
}

// Certificate returns the chain that a proxy with no group has stored for its own name, or nil.
func (r *Replica) Certificate() []byte { return r.state[r.FQDN()+".crt"] }
