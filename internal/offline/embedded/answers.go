package embedded

import (
	"time"

	tailscale "tailscale.com/client/tailscale/v2"
)

// The client's types are made for reading. Written out, they have nulls, zero times and
// spellings that the API's document does not, and a client could come to lean on those.

type deviceAnswer struct {
	ID                string    `json:"id"`
	NodeID            string    `json:"nodeId"`
	Name              string    `json:"name"`
	Hostname          string    `json:"hostname"`
	Addresses         []string  `json:"addresses"`
	Tags              []string  `json:"tags,omitempty"`
	Authorized        bool      `json:"authorized"`
	IsExternal        bool      `json:"isExternal"`
	KeyExpiryDisabled bool      `json:"keyExpiryDisabled"`
	Created           time.Time `json:"created"`
	Expires           time.Time `json:"expires,omitzero"`
	Connected         *bool     `json:"connectedToControl,omitempty"`
	LastSeen          time.Time `json:"lastSeen,omitzero"`
	AdvertisedRoutes  []string  `json:"advertisedRoutes,omitempty"`
	EnabledRoutes     []string  `json:"enabledRoutes,omitempty"`
}

// describeDevice leaves out the routes unless the request asks for all fields.
func (t *Tailnet) describeDevice(r request, device Device) deviceAnswer {
	device = cloneDevice(device)
	answer := deviceAnswer{
		ID: device.ID, NodeID: device.NodeID, Name: device.Name, Hostname: device.Hostname, Addresses: device.Addresses, Tags: device.Tags,
		Authorized: device.Authorized, IsExternal: device.IsExternal, KeyExpiryDisabled: device.KeyExpiryDisabled,
		Created: device.Created.Time, Expires: device.Expires.Time, Connected: &device.ConnectedToControl,
	}
	if !device.ConnectedToControl {
		answer.LastSeen = device.Created.Time
	}
	if r.http.URL.Query().Get("fields") == "all" {
		answer.AdvertisedRoutes, answer.EnabledRoutes = device.AdvertisedRoutes, device.EnabledRoutes
	}
	if t.headscale {
		return answer.asHeadscale()
	}
	return answer
}

type keyAnswer struct {
	ID           string                    `json:"id"`
	KeyType      string                    `json:"keyType"`
	Key          string                    `json:"key,omitempty"`
	Description  string                    `json:"description"`
	Capabilities tailscale.KeyCapabilities `json:"capabilities"`
	Created      time.Time                 `json:"created"`
	Expires      time.Time                 `json:"expires"`
	Revoked      time.Time                 `json:"revoked,omitzero"`
	Invalid      bool                      `json:"invalid,omitempty"`
}

// describeKey leaves out the secret, which the API shows only once.
func (t *Tailnet) describeKey(key *authKey) keyAnswer {
	answer := keyAnswer{
		ID: key.ID, KeyType: key.KeyType, Description: key.Description, Capabilities: key.Capabilities,
		Created: key.Created, Expires: key.Expires, Revoked: key.Revoked, Invalid: key.check(t.options.Now()) != nil,
	}
	if t.headscale {
		return answer.asHeadscale(key.spent)
	}
	return answer
}
