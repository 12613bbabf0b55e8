package hooks

import (
	"errors"
	"fmt"
	"math"
	"net/url"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/validation"
	"tailscale.com/tailcfg"

	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// Settings are an administrator's choices. All hooks that serve one cluster must
// have the same. Start from [DefaultSettings]: later releases add fields.
type Settings struct {
	// Namespace holds the proxies and their Secrets.
	Namespace string
	// CredentialsNamespace has the Secrets of Tailnets, and the copies that are made
	// of them. It should not be Namespace, whose Secrets the proxies can read.
	CredentialsNamespace string
	// OperatorID stands for this cluster among the owners of a Tailscale Service.
	// If it is empty, the Binder's is used, or else the UID of kube-system.
	OperatorID string
	// LostClusters are gone for good, so this one takes their place on the names that
	// it claims. Each is an operator ID, or the UID of a duplicate's kube-system.
	LostClusters []string
	// APIGroup has ProxyGroup and ProxyClass: tailscale.com, or tailsyncer.dev
	// beside the stock operator.
	APIGroup string
	// ClusterDomain is the DNS domain of the cluster.
	ClusterDomain string
	// LoginServer is the URL of the proxies' control server.
	LoginServer string
	// AdmissionPort is where the syncer serves its admission webhook, or 0 if nothing does.
	AdmissionPort int

	// ProxyImage runs the proxies, and K8sProxyImage those of the API server.
	ProxyImage    string
	K8sProxyImage string
	// RouterImage has syncer as its entrypoint, and runs beside the proxies of the groups that ask for a router.
	RouterImage string
	// ProxyImagePullSecrets name Secrets of Namespace. The ServiceAccount of every Pod that the hooks make gets them.
	ProxyImagePullSecrets []string
	// FirewallMode is auto, iptables, nftables or empty.
	FirewallMode string
	// DefaultProxyClass is the class of groups and dedicated proxies that name none.
	DefaultProxyClass string
	// LogLevel is that of the API server's proxies.
	LogLevel string
	// ShareACMEAccount gives the ingress groups of a tailnet one ACME account, unless a group opts out.
	ShareACMEAccount bool
	// DefaultTags go on devices and Tailscale Services that set none.
	DefaultTags []string

	// Ungrouped is what Ingresses and Services get that name no ProxyGroup: nothing
	// (ignore), a proxy each (dedicated), or the default group (group). Beside the
	// stock operator they are left to it, and group is refused.
	Ungrouped string
	// IngressClass is the class of the Ingresses to serve.
	IngressClass string
	// DefaultLoadBalancer also takes LoadBalancer Services that have no class.
	DefaultLoadBalancer bool
	// AllowExternalNameBackends lets an Ingress, or an exposed Service, point a proxy at any host.
	AllowExternalNameBackends bool
	// AllowOwnCertificates copies the TLS Secrets that tenants name to Namespace, for the routers.
	AllowOwnCertificates bool
	// Exclusive keeps a hostname from other clusters, unless its object asks to share it.
	Exclusive bool
	// HostnameSuffix is appended, after a dash, to hostnames that nobody chose.
	HostnameSuffix string

	// MaxClaimsPerNamespace bounds a namespace's hostnames and egress Services.
	MaxClaimsPerNamespace int
	// MaxDedicatedPerNamespace bounds its dedicated proxies.
	MaxDedicatedPerNamespace int
	// MaxRetention bounds how long a released hostname may be kept.
	MaxRetention time.Duration
	// AddressRetention is how long a hostname keeps its address after it lost its
	// claim through no act of its holder, such as by a policy or a restore.
	AddressRetention time.Duration
	// CertificateRetention is how long a released hostname's certificate is kept for its namespace.
	CertificateRetention time.Duration
	// DrainTimeout is how long a withdrawn hostname waits for replicas to stop advertising it.
	DrainTimeout time.Duration
	// DriftInterval is how often a settled Tailscale Service is read again.
	DriftInterval time.Duration
}

// DefaultSettings returns the settings of an installation that sets none.
func DefaultSettings() Settings { return Settings(settings.Default()) }

// Validate names every field that the hooks could not work with.
func (s Settings) Validate() error {
	var problems []error
	need := func(holds bool, field, what string) {
		if !holds {
			problems = append(problems, fmt.Errorf("hooks: Settings.%s must be %s", field, what))
		}
	}
	isLabel := func(text string) bool { return len(validation.IsDNS1123Label(text)) == 0 }
	isName := func(text string) bool { return len(validation.IsDNS1123Subdomain(text)) == 0 }
	notTag := func(text string) bool { return tailcfg.CheckTag(text) != nil }
	server, err := url.Parse(s.LoginServer)

	need(isLabel(s.Namespace), "Namespace", "a DNS label")
	need(isLabel(s.CredentialsNamespace), "CredentialsNamespace", "a DNS label")
	need(s.APIGroup == settings.StockAPIGroup || s.APIGroup == settings.OwnAPIGroup, "APIGroup", "tailscale.com or tailsyncer.dev")
	need(!slices.Contains(s.LostClusters, ""), "LostClusters", "IDs that are not empty")
	need(isName(s.ClusterDomain), "ClusterDomain", "a DNS name")
	need(err == nil && server.Host != "" && (server.Scheme == "https" || server.Scheme == "http"), "LoginServer", "an http or https URL")
	need(s.AdmissionPort >= 0 && s.AdmissionPort <= math.MaxUint16, "AdmissionPort", "a port or 0")
	need(s.ProxyImage != "", "ProxyImage", "set")
	need(s.K8sProxyImage != "", "K8sProxyImage", "set")
	need(s.RouterImage != "", "RouterImage", "set")
	need(!slices.ContainsFunc(s.ProxyImagePullSecrets, func(name string) bool { return !isName(name) }), "ProxyImagePullSecrets", "DNS names")
	need(slices.Contains([]string{"", "auto", "iptables", "nftables"}, s.FirewallMode), "FirewallMode", "auto, iptables, nftables or empty")
	need(s.DefaultProxyClass == "" || isName(s.DefaultProxyClass), "DefaultProxyClass", "a DNS name or empty")
	need(len(s.DefaultTags) > 0 && !slices.ContainsFunc(s.DefaultTags, notTag), "DefaultTags", "one or more tags, such as tag:k8s")
	need(slices.Contains([]string{settings.UngroupedIgnore, settings.UngroupedDedicated, settings.UngroupedGroup}, s.Ungrouped),
		"Ungrouped", "ignore, dedicated or group")
	need(s.APIGroup != settings.OwnAPIGroup || s.Ungrouped != settings.UngroupedGroup, "Ungrouped",
		"ignore beside the stock operator, which serves those objects")
	need(isName(s.IngressClass), "IngressClass", "a DNS name")
	need(s.HostnameSuffix == "" || isLabel(s.HostnameSuffix), "HostnameSuffix", "a DNS label or empty")
	need(s.MaxClaimsPerNamespace >= 1, "MaxClaimsPerNamespace", "at least 1")
	need(s.MaxDedicatedPerNamespace >= 0, "MaxDedicatedPerNamespace", "zero or more")
	need(s.MaxRetention >= 0, "MaxRetention", "zero or more")
	need(s.AddressRetention >= 0, "AddressRetention", "zero or more")
	need(s.CertificateRetention >= 0, "CertificateRetention", "zero or more")
	need(s.DrainTimeout >= 0, "DrainTimeout", "zero or more")
	need(s.DriftInterval >= time.Second, "DriftInterval", "at least a second")
	return errors.Join(problems...)
}
