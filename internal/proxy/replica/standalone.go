package replica

import (
	"net/netip"

	"tailscale.com/kube/kubetypes"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
)

// HTTPSEndpoint returns the name under which the live Pod has applied its serve
// config, or "".
func (r *Replica) HTTPSEndpoint() string {
	if !r.Live() || names.Normalize(string(r.state[kubetypes.KeyHTTPSEndpoint])) != r.FQDN() {
		return ""
	}
	return r.FQDN()
}

// Routing is what a device offers to route for the tailnet.
type Routing struct {
	// Routes include those of an exit node, and those that an app connector has learned.
	Routes       []netip.Prefix `json:"AdvertiseRoutes"`
	AppConnector struct{ Advertise bool }
}

// Routing returns what the replica's preferences offer. They outlive its Pod.
func (r *Replica) Routing() Routing { return parse[Routing](r.state[r.profile()]) }

// RelayEndpoints returns where the replica's preferences say that its relay can be reached.
func (r *Replica) RelayEndpoints() []netip.AddrPort {
	return r.Preferences().RelayServerStaticEndpoints
}

// Preferences is what a proxy reports of the config that it has loaded.
type Preferences struct {
	Routing                    `json:",inline"`
	Hostname                   string
	RouteAll                   bool
	AdvertiseServices          []string
	RelayServerStaticEndpoints []netip.AddrPort
}

// Preferences returns the replica's. They outlive its Pod.
func (r *Replica) Preferences() Preferences { return parse[Preferences](r.state[r.profile()]) }

// Certificate returns the chain that a proxy with no group has stored for its own name, or nil.
func (r *Replica) Certificate() []byte { return r.state[r.FQDN()+".crt"] }
