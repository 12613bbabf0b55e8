package routing

import "net/netip"

// TableFile is the key of the Table, as JSON, in a group's router Secret.
const TableFile = "table.json"

// Table is the config of a group's routers.
type Table struct {
	Ports []Port `json:"ports"`
	// Certificates are stored once, however many listeners use them.
	Certificates map[string]KeyPair `json:"certificates,omitempty"`
}

// KeyPair is a certificate chain and its key, as PEM.
type KeyPair struct {
	Certificate string `json:"certificate"`
	Key         string `json:"key"`
}

// Port is one port of one Tailscale Service.
type Port struct {
	// Service is the Tailscale Service, with its prefix svc:.
	Service string `json:"service"`
	// Number is the port that clients dial.
	Number int32 `json:"number"`
	// Socket is where the proxy forwards the port's connections, each with a PROXY v2 header.
	// That header does not name the Tailscale Service, so every port has a socket of its own.
	Socket netip.AddrPort `json:"socket"`
	TLS    bool           `json:"tls,omitempty"`
	// Listeners are in order, the most specific hostname first.
	Listeners []Listener `json:"listeners"`
}

// Listener takes the requests for some hostnames on a port.
type Listener struct {
	// Hostname is exact, a wildcard such as *.example.com, or empty for any.
	Hostname string `json:"hostname,omitempty"`
	// Certificates are keys of the table's.
	Certificates []string `json:"certificates,omitempty"`
	// Rules are in order of precedence.
	Rules []Rule `json:"rules,omitempty"`
}
