// Package settings holds the choices that an administrator makes for all hooks.
package settings

import "time"

// ProxyVersion is the release of the default images. The suites run the release in go.mod.
const ProxyVersion = "v1.106.5"

// DefaultIngressClass is the class that the stock operator serves.
const DefaultIngressClass = "tailscale"

// The API groups under which ProxyGroup and ProxyClass can be served.
const (
	StockAPIGroup = "tailscale.com"
	OwnAPIGroup   = "tailsyncer.dev"
)

// Settings has the fields of the public hooks.Settings, which documents them. The
// two convert to each other, so the compiler keeps them in step.
type Settings struct {
	Namespace            string
	CredentialsNamespace string
	OperatorID           string
	LostClusters         []string
	APIGroup             string
	ClusterDomain        string
	LoginServer          string
	AdmissionPort        int

	ProxyImage            string
	K8sProxyImage         string
	RouterImage           string
	ProxyImagePullSecrets []string
	FirewallMode          string
	DefaultProxyClass     string
	LogLevel              string
	ShareACMEAccount      bool
	DefaultTags           []string

	Ungrouped                 string
	IngressClass              string
	DefaultLoadBalancer       bool
	AllowExternalNameBackends bool
	AllowOwnCertificates      bool
	Exclusive                 bool
	HostnameSuffix            string

	MaxClaimsPerNamespace    int
	MaxDedicatedPerNamespace int
	MaxRetention             time.Duration
	AddressRetention         time.Duration
	CertificateRetention     time.Duration
	DrainTimeout             time.Duration
	DriftInterval            time.Duration
}

// Default returns the settings of an installation that sets none.
func Default() Settings {
	return Settings{
		Namespace:                "tailscale",
		CredentialsNamespace:     "kube-system",
		APIGroup:                 StockAPIGroup,
		ClusterDomain:            "cluster.local",
		LoginServer:              "https://controlplane.tailscale.com",
		ProxyImage:               "tailscale/tailscale:" + ProxyVersion,
		K8sProxyImage:            "tailscale/k8s-proxy:" + ProxyVersion,
		RouterImage:              "tailsyncer.invalid/tailsyncer:dev", // As in the chart. No image is published.
		LogLevel:                 "info",
		DefaultTags:              []string{"tag:k8s"},
		Ungrouped:                UngroupedDedicated,
		IngressClass:             DefaultIngressClass,
		Exclusive:                true,
		MaxClaimsPerNamespace:    2000,
		MaxDedicatedPerNamespace: 100,
		MaxRetention:             30 * 24 * time.Hour,
		AddressRetention:         3 * 24 * time.Hour,
		CertificateRetention:     7 * 24 * time.Hour,
		DrainTimeout:             2 * time.Minute,
		DriftInterval:            10 * time.Minute,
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

// The values of Settings.Ungrouped, which say what becomes of the Ingresses and
// Services that name no ProxyGroup.
const (
	UngroupedIgnore    = "ignore"
	UngroupedDedicated = "dedicated"
	UngroupedGroup     = "group"
)

// ServesUngrouped reports whether the objects that name no ProxyGroup are ours. Beside
// the stock operator they never are, since it gives them their dedicated proxies.
func (s Settings) ServesUngrouped() bool {
	return !s.BesideStock() && (s.Ungrouped == UngroupedDedicated || s.Ungrouped == UngroupedGroup)
}
