package main

import (
	"errors"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// bindSettings gives a command a flag for each setting of the hooks. By the
// time that the command runs, the result holds the values, checked and clean.
func bindSettings(flags *pflag.FlagSet) *settings.Settings {
	s := new(settings.Default())
	bind(flags, &s.Namespace, "operator-namespace", dnsLabel, "namespace of the proxies and their Secrets")
	bind(flags, &s.CredentialsNamespace, "credentials-namespace", dnsLabel, "namespace of the Tailnets' Secrets, and of the copies that are made of them")
	bind(flags, &s.OperatorID, "operator-id", optional(identifier), "this cluster's ID among the owners of a Tailscale Service; if empty, the Binder's, or else the UID of kube-system")
	bind(flags, &s.LostClusters, "lost-clusters", identifiers, "operator IDs of clusters that are gone for good, separated by commas; this one takes their place on the names that it claims")
	bind(flags, &s.APIGroup, "api-group", oneOf(settings.StockAPIGroup, settings.OwnAPIGroup), "API group of ProxyGroup and ProxyClass: tailscale.com, or tailsyncer.dev beside the stock operator")
	bind(flags, &s.ClusterDomain, "cluster-domain", dnsName, "DNS domain of the cluster")
	bind(flags, &s.LoginServer, "login-server", serverURL, "control server of the proxies, which also serves the Tailscale API")
	bind(flags, &s.LogLevel, "log-level", logLevel(), "debug, info, warn or error; also passed to kube-apiserver proxies")

	bind(flags, &s.ProxyImage, "proxy-image", imageName, "image of the proxies")
	bind(flags, &s.K8sProxyImage, "k8s-proxy-image", imageName, "image of kube-apiserver proxies")
	bind(flags, &s.ProxyImagePullSecrets, "proxy-image-pull-secrets", listOf("names", dnsName),
		"pull secrets in the proxies' namespace for proxies, recorders and the nameserver, separated by commas")
	bind(flags, &s.FirewallMode, "firewall-mode", optional(oneOf("auto", "iptables", "nftables")), "firewall of the proxies: auto, iptables or nftables")
	bind(flags, &s.DefaultProxyClass, "default-proxy-class", optional(dnsName), "ProxyClass of groups and dedicated proxies that name none")
	bind(flags, &s.DefaultTags, "proxy-tags", tagList, "tags of devices and Tailscale Services that set none, separated by commas")
	bind(flags, &s.ShareACMEAccount, "share-acme-account", onOrOff,
		"give the ingress groups of a tailnet one ACME account, unless a group's annotation says otherwise")

	bind(flags, &s.Ungrouped, "ungrouped", oneOf(settings.UngroupedIgnore, settings.UngroupedDedicated, settings.UngroupedGroup),
		"Ingresses and Services that name no ProxyGroup: ignore them, give each a dedicated proxy, or use the default group; "+
			"beside the stock operator, ignore")
	bind(flags, &s.IngressClass, "ingress-class", dnsName, "IngressClass to serve")
	bind(flags, &s.DefaultLoadBalancer, "default-load-balancer", onOrOff, "also serve LoadBalancer Services that have no class")
	bind(flags, &s.AllowExternalNameBackends, "allow-external-name-backends", onOrOff,
		"let ExternalName Services be exposed, and be backends of Ingresses; they can point the proxies at any host")
	bind(flags, &s.Exclusive, "exclusive", onOrOff,
		"share no hostname with another cluster, unless an object asks for that or the name is shared already")
	bind(flags, &s.HostnameSuffix, "hostname-suffix", optional(dnsLabel), "added, after a dash, to hostnames that nobody chose")

	bind(flags, &s.MaxClaimsPerNamespace, "max-claims-per-namespace", atLeast(1), "most hostnames and egress Services that one namespace may have")
	bind(flags, &s.MaxDedicatedPerNamespace, "max-dedicated-per-namespace", atLeast(0), "most dedicated proxies that one namespace may have")
	bind(flags, &s.MaxRetention, "max-retention", durationFrom(0), "longest time that a released hostname may be kept")
	bind(flags, &s.AddressRetention, "address-retention", durationFrom(0), "how long a hostname keeps its address after losing its claim through no act of its holder")
	bind(flags, &s.CertificateRetention, "certificate-retention", durationFrom(0), "how long the certificate of a released hostname is kept for its namespace")
	bind(flags, &s.DrainTimeout, "drain-timeout", durationFrom(0), "how long a withdrawn hostname waits for the proxies to stop advertising it")
	bind(flags, &s.DriftInterval, "drift-interval", durationFrom(time.Second), "how often a settled Tailscale Service is read again")
	return s
}

// deriveSettings changes the defaults that depend on another setting, in a command that has the settings.
func deriveSettings(flags *pflag.FlagSet) error {
	ungrouped, apiGroup := flags.Lookup("ungrouped"), flags.Lookup("api-group")
	switch {
	case ungrouped == nil || apiGroup.Value.String() != settings.OwnAPIGroup:
		return nil
	case ungrouped.Changed && ungrouped.Value.String() != settings.UngroupedIgnore:
		return errors.New("--ungrouped must be ignore beside the stock operator, which serves those objects")
	}
	return ungrouped.Value.Set(settings.UngroupedIgnore)
}

// logLevel also takes "dev", the stock operator's most verbose level.
func logLevel() syntax[string] {
	levels := oneOf("debug", "info", "warn", "error")
	return syntax[string]{name: "level", parse: func(text string) (string, error) {
		if strings.EqualFold(text, "dev") {
			text = "debug"
		}
		return levels.parse(text)
	}}
}
