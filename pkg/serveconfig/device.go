package serveconfig

import (
	"encoding/json"

	"tailscale.com/ipn"
	"tailscale.com/util/mak"
)

// Device is what a proxy serves over HTTPS under its own MagicDNS name, where a
// [Service] has a name that many proxies share.
type Device struct {
	// Routes are served on port 443.
	Routes []Route
	// HTTP is what port 80 does.
	HTTP HTTPMode
	// Funnel opens the ports to the public internet, if the tailnet's policy lets the device.
	Funnel bool
}

// File checks the Device, and returns its whole serve config. The proxy fills in its own name.
func (d Device) File() ([]byte, error) {
	config, err := webPorts(ownName, true, d.HTTP, d.Routes)
	if err != nil {
		return nil, err
	}
	file := struct {
		TCP         map[uint16]*ipn.TCPPortHandler
		Web         map[ipn.HostPort]json.RawMessage
		AllowFunnel map[ipn.HostPort]bool `json:",omitempty"`
	}{TCP: config.TCP}
	for address, web := range config.Web {
		marshal := encode
		if d.HTTP == HTTPRedirect && address == hostPort(ownName, httpPort) {
			// The redirect holds no text of a user's, and needs ownName filled in.
			marshal = func(config any) (json.RawMessage, error) { return json.Marshal(config) }
		}
		text, err := marshal(web)
		if err != nil {
			return nil, err
		}
		mak.Set(&file.Web, address, text)
		if d.Funnel {
			mak.Set(&file.AllowFunnel, address, true)
		}
	}
	return json.Marshal(file)
}
