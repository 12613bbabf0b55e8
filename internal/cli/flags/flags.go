// Package flags parses the syncer's settings, as flags and as environment variables. The commands use it for their own
// command lines, and to read the settings of an installation from its Deployment.
package flags

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// stockVariables are the names that the stock operator has for some flags.
// Any other flag --some-name is TAILSYNCER_SOME_NAME.
var stockVariables = map[string]string{
	"client-id":             "CLIENT_ID",
	"client-id-file":        "CLIENT_ID_FILE",
	"client-secret-file":    "CLIENT_SECRET_FILE",
	"default-load-balancer": "OPERATOR_DEFAULT_LOAD_BALANCER",
	"default-proxy-class":   "PROXY_DEFAULT_CLASS",
	"firewall-mode":         "PROXY_FIREWALL_MODE",
	"ingress-class":         "OPERATOR_INGRESS_CLASS_NAME",
	"k8s-proxy-image":       "K8S_PROXY_IMAGE",
	"log-level":             "OPERATOR_LOGGING",
	"login-server":          "OPERATOR_LOGIN_SERVER",
	"operator-namespace":    "OPERATOR_NAMESPACE",
	"proxy-image":           "PROXY_IMAGE",
	"proxy-tags":            "PROXY_TAGS",
	"share-acme-account":    "OPERATOR_SHARED_ACME_ACCOUNT_KEY",
}

// environmentKey is the annotation of a flag that can also be set by its [Variable].
const environmentKey = "environment"

// Variable returns the name of a flag's environment variable.
func Variable(flag string) string {
	return cmp.Or(stockVariables[flag], "TAILSYNCER_"+strings.ToUpper(strings.ReplaceAll(flag, "-", "_")))
}

// Bind adds a flag that can also be set by its [Variable]. What the value holds now is the default.
func Bind(set *pflag.FlagSet, name string, value pflag.Value, usage string) {
	flag := set.VarPF(value, name, "", usage+" [$"+Variable(name)+"]")
	flag.Annotations = map[string][]string{environmentKey: {Variable(name)}}
	if value.Type() == Switch.name {
		flag.NoOptDefVal = "true"
	}
}

// ApplyEnvironment fills in the flags that the command line left out. An empty
// variable counts as unset, as it does for the stock operator.
func ApplyEnvironment(set *pflag.FlagSet) error {
	var problems []error
	set.VisitAll(func(flag *pflag.Flag) {
		for _, variable := range flag.Annotations[environmentKey] {
			text := strings.TrimSpace(os.Getenv(variable))
			if flag.Changed || text == "" {
				continue
			}
			if err := flag.Value.Set(text); err != nil {
				problems = append(problems, fmt.Errorf("invalid value in $%s: %w", variable, err))
			}
			flag.Changed = true
		}
	})
	return errors.Join(append(problems, deriveSettings(set))...)
}

// BindSettings gives a command a flag for each setting of the hooks. By the
// time that the command runs, the result holds the values, checked and clean.
func BindSettings(set *pflag.FlagSet) *settings.Settings {
	s := new(settings.Default())
	Bind(set, "operator-namespace", DNSLabel.Of(&s.Namespace), "namespace of the proxies and their Secrets")
	Bind(set, "credentials-namespace", DNSLabel.Of(&s.CredentialsNamespace),
		"namespace of the Tailnets' Secrets, and of the copies that are made of them")
	Bind(set, "operator-id", Optional(Identifier).Of(&s.OperatorID),
		"this cluster's ID among the owners of a Tailscale Service; if empty, the Binder's, or else the UID of kube-system")
	Bind(set, "lost-clusters", listOf("ids", Identifier).Of(&s.LostClusters),
		"operator IDs of clusters that are gone for good, separated by commas; this one takes their place on the names that it claims")
	Bind(set, "api-group", OneOf(settings.StockAPIGroup, settings.OwnAPIGroup).Of(&s.APIGroup),
		"API group of ProxyGroup and ProxyClass: tailscale.com, or tailsyncer.dev beside the stock operator")
	Bind(set, "cluster-domain", DNSName.Of(&s.ClusterDomain), "DNS domain of the cluster")
	Bind(set, "login-server", ServerURL.Of(&s.LoginServer), "control server of the proxies, which also serves the Tailscale API")
	Bind(set, "log-level", logLevel.Of(&s.LogLevel), "debug, info, warn or error; also passed to kube-apiserver proxies")

	Bind(set, "proxy-image", image.Of(&s.ProxyImage), "image of the proxies")
	Bind(set, "k8s-proxy-image", image.Of(&s.K8sProxyImage), "image of kube-apiserver proxies")
	Bind(set, "router-image", image.Of(&s.RouterImage), "image of syncer that runs the router, in the groups that ask for one")
	Bind(set, "proxy-image-pull-secrets", listOf("names", DNSName).Of(&s.ProxyImagePullSecrets),
		"pull secrets in the proxies' namespace for proxies, recorders and the nameserver, separated by commas")
	Bind(set, "firewall-mode", Optional(OneOf("auto", "iptables", "nftables")).Of(&s.FirewallMode),
		"firewall of the proxies: auto, iptables or nftables")
	Bind(set, "default-proxy-class", Optional(DNSName).Of(&s.DefaultProxyClass), "ProxyClass of groups and dedicated proxies that name none")
	Bind(set, "proxy-tags", tags.Of(&s.DefaultTags), "tags of devices and Tailscale Services that set none, separated by commas")
	Bind(set, "share-acme-account", Switch.Of(&s.ShareACMEAccount),
		"give the ingress groups of a tailnet one ACME account, unless a group's annotation says otherwise")

	Bind(set, "ungrouped", OneOf(settings.UngroupedIgnore, settings.UngroupedDedicated, settings.UngroupedGroup).Of(&s.Ungrouped),
		"Ingresses and Services that name no ProxyGroup: ignore them, give each a dedicated proxy, or use the default group; "+
			"beside the stock operator, ignore")
	Bind(set, "ingress-class", DNSName.Of(&s.IngressClass), "IngressClass to serve")
	Bind(set, "default-load-balancer", Switch.Of(&s.DefaultLoadBalancer), "also serve LoadBalancer Services that have no class")
	Bind(set, "allow-external-name-backends", Switch.Of(&s.AllowExternalNameBackends),
		"let ExternalName Services be exposed, and be backends of Ingresses; they can point the proxies at any host")
	Bind(set, "allow-own-certificates", Switch.Of(&s.AllowOwnCertificates),
		"copy the TLS Secrets of own domains to the proxies' namespace, where other proxies may be able to read them")
	Bind(set, "exclusive", Switch.Of(&s.Exclusive),
		"share no hostname with another cluster, unless an object asks for that or the name is shared already")
	Bind(set, "hostname-suffix", Optional(DNSLabel).Of(&s.HostnameSuffix), "added, after a dash, to hostnames that nobody chose")

	Bind(set, "max-claims-per-namespace", AtLeast(1).Of(&s.MaxClaimsPerNamespace),
		"most hostnames and egress Services that one namespace may have")
	Bind(set, "max-dedicated-per-namespace", AtLeast(0).Of(&s.MaxDedicatedPerNamespace),
		"most dedicated proxies that one namespace may have")
	Bind(set, "max-retention", DurationFrom(0).Of(&s.MaxRetention), "longest time that a released hostname may be kept")
	Bind(set, "address-retention", DurationFrom(0).Of(&s.AddressRetention),
		"how long a hostname keeps its address after losing its claim through no act of its holder")
	Bind(set, "certificate-retention", DurationFrom(0).Of(&s.CertificateRetention),
		"how long the certificate of a released hostname is kept for its namespace")
	Bind(set, "drain-timeout", DurationFrom(0).Of(&s.DrainTimeout),
		"how long a withdrawn hostname waits for the proxies to stop advertising it")
	Bind(set, "drift-interval", DurationFrom(time.Second).Of(&s.DriftInterval), "how often a settled Tailscale Service is read again")
	return s
}

// deriveSettings changes the defaults that depend on another setting, in a command that has the settings.
func deriveSettings(set *pflag.FlagSet) error {
	ungrouped, apiGroup := set.Lookup("ungrouped"), set.Lookup("api-group")
	switch {
	case ungrouped == nil || apiGroup.Value.String() != settings.OwnAPIGroup:
		return nil
	case ungrouped.Changed && ungrouped.Value.String() != settings.UngroupedIgnore:
		return errors.New("--ungrouped must be ignore beside the stock operator, which serves those objects")
	}
	return ungrouped.Value.Set(settings.UngroupedIgnore)
}
