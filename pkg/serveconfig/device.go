package serveconfig

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"

	"tailscale.com/ipn"
	"tailscale.com/util/mak"
)

// Device is what a proxy serves under its own MagicDNS name, where a [Service] has a name that many proxies share.
// Every field is optional.
type Device struct {
	// Routes are served on port 443, unless NoHTTPS closes it.
	Routes []Route
	// HTTP is what port 80 does.
	HTTP HTTPMode
	// Funnel opens the ports to the public internet, if the tailnet's policy lets the device.
	Funnel bool
	// NoHTTPS must be set on a tailnet that issues no certificates. There the proxy ignores
	// a file that has port 443, and keeps its previous config. It rules out Funnel and [HTTPRedirect].
	NoHTTPS bool
	// FQDN is the proxy's MagicDNS name. It is needed only on a tailnet that issues no certificates.
	// On any other, leave it out and the proxy fills it in.
	FQDN string
}

// File checks every field of the Device, and returns its whole serve config. Do not combine that with the result of [File].
func (d Device) File() ([]byte, error) {
	switch {
	case d.NoHTTPS && (d.Funnel || d.HTTP == HTTPRedirect):
		return nil, errors.New("both Funnel and the redirect need HTTPS")
	case d.FQDN != "" && !validName(d.FQDN):
		return nil, fmt.Errorf("FQDN %q is no DNS name", d.FQDN)
	}
	config, err := webPorts(cmp.Or(d.FQDN, ownName), !d.NoHTTPS, d.HTTP, d.Routes)
	if err != nil {
		return nil, err
	}
	if d.FQDN != "" || len(config.Web) == 0 {
		// The proxy reports that the tailnet has begun to issue certificates only if that changes its expanded config.
		// So the file must use ownName somewhere. This key opens no port.
		config.Web[hostPort(ownName, httpsPort)] = &ipn.WebServerConfig{}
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
