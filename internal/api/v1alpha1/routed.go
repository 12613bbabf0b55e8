package v1alpha1

import "github.com/tailsyncer/tailsyncer/internal/api/routing"

// Routed is a name whose requests only a group with a router can serve.
type Routed struct {
	// Listeners are sorted by port, and then the most specific hostname first. Those of one port agree on TLS.
	Listeners []Listener `json:"listeners"`
}

// Listener takes the requests for some hostnames on one port of a name.
type Listener struct {
	// Name is the Gateway's name for the listener. Problems with its certificates are told under it.
	Name string `json:"name"`
	Port int32  `json:"port"`
	// Hostname is exact, a wildcard such as *.example.com, or empty for any.
	Hostname string `json:"hostname,omitempty"`
	// TLS says that the router ends TLS. With no certificates, it uses the name's own ts.net certificate.
	TLS bool `json:"tls,omitempty"`
	// Certificates name TLS Secrets that the source is allowed to use. A claim never holds a key.
	Certificates []SecretReference `json:"certificates,omitempty"`
	// Rules are in order of precedence.
	Rules []routing.Rule `json:"rules,omitempty"`
}

// SecretReference names a Secret.
type SecretReference struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}
