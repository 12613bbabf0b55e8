// Package settings holds the choices that an administrator makes for all hooks.
package settings

import "time"

// ProxyVersion is the release of the stock images that the project is tested against.
const ProxyVersion = "v1.102.5"

// The API groups under which ProxyGroup and ProxyClass can be served.
const (
	StockAPIGroup = "tailscale.com"
	OwnAPIGroup   = "tailsyncer.dev"
)

// Settings are the same on every replica of the syncer.
type Settings struct {
	// Namespace holds the proxies and their Secrets.
	Namespace string
	// OperatorID overrides the Binder's and the default, the UID of kube-system.
	OperatorID string
	// APIGroup is OwnAPIGroup when running beside the stock operator.
	APIGroup      string
	ClusterDomain string
	// LoginServer is the proxies' control server.
	LoginServer string

	ProxyImage        string
	K8sProxyImage     string
	FirewallMode      string
	DefaultProxyClass string
	// LogLevel is passed on to k8s-proxy.
	LogLevel string
	// DefaultTags go on devices and Tailscale Services that set none.
	DefaultTags []string

	IngressClass string
	// DefaultLoadBalancer also takes LoadBalancer Services that have no class.
	DefaultLoadBalancer bool
	// AllowExternalNameBackends lets an Ingress point the proxies at any host.
	AllowExternalNameBackends bool
	// Exclusive is the default for sharing no name with another cluster.
	Exclusive bool
	// HostnameSuffix is appended, after a dash, to hostnames that nobody chose.
	HostnameSuffix string

	MaxClaimsPerNamespace int
	// MaxRetention bounds how long a released name may be kept.
	MaxRetention time.Duration
	// DrainTimeout is how long a withdrawn name waits for replicas to stop advertising it.
	DrainTimeout time.Duration
	// DriftInterval is how often a settled Tailscale Service is read again.
	DriftInterval time.Duration
}

// Default returns the settings of an installation that sets none.
func Default() Settings {
	return Settings{
		Namespace:             "tailscale",
		APIGroup:              StockAPIGroup,
		ClusterDomain:         "cluster.local",
		LoginServer:           "https://controlplane.tailscale.com",
		ProxyImage:            "tailscale/tailscale:" + ProxyVersion,
		K8sProxyImage:         "tailscale/k8s-proxy:" + ProxyVersion,
		LogLevel:              "info",
		DefaultTags:           []string{"tag:k8s"},
		IngressClass:          "tailscale",
		MaxClaimsPerNamespace: 2000,
		MaxRetention:          30 * 24 * time.Hour,
		DrainTimeout:          2 * time.Minute,
		DriftInterval:         10 * time.Minute,
	}
}

// BesideStock reports whether the stock operator runs in the same cluster.
func (s Settings) BesideStock() bool { return s.APIGroup == OwnAPIGroup }

// DefaultHostname returns the hostname for an object whose own name is base.
func (s Settings) DefaultHostname(base string) string {
	if s.HostnameSuffix == "" {
		return base
	}
	return base + "-" + s.HostnameSuffix
}
