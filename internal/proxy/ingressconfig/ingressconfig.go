// Package ingressconfig turns a group's names into the files that its
// proxies read, and says which names each replica may advertise. It does no I/O.
//
// The files are shared, and a proxy exits on an entry that it dislikes. So an
// entry is checked before it goes in, and a bad one is left out alone.
package ingressconfig

import (
	"cmp"
	"encoding/json"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"tailscale.com/kube/ingressservices"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
	"github.com/tailsyncer/tailsyncer/internal/proxy/routerconfig"
	"github.com/tailsyncer/tailsyncer/pkg/serveconfig"
)

// The keys of an ingress group's ConfigMap.
const (
	ServeFile       = "serve-config.json"
	TranslationFile = ingressservices.IngressConfigKey
)

// Group is an ingress ProxyGroup.
type Group struct {
	// Userspace proxies cannot translate addresses, so they forward TCP ports.
	Userspace bool
	Replicas  []*replica.Replica
	// Writable names the Secrets that the proxies' Role covers by now.
	Writable sets.Set[string]
	// Budget bounds the files; see [Budget]. The Shards keep to it, unless several
	// take the last room at once. Zero means no bound.
	Budget int
	Router Router
}

// Config is what a group's proxies should be told.
type Config struct {
	// Files is the content of the group's ConfigMap.
	Files map[string][]byte
	// Advertised holds each replica's Tailscale Service names, sorted.
	Advertised [][]string
	// CertificateSecrets names the TLS Secrets that the proxies may use, sorted.
	CertificateSecrets []string
	// Routed are the names that use the router, oldest first.
	Routed []routerconfig.Name
}

// Build returns the config for the names of a group, given sorted.
func Build(group Group, listed []Name) Config {
	config := Config{Advertised: make([][]string, len(group.Replicas))}
	var served []serveconfig.Entry
	translations := map[string]json.RawMessage{}

	candidates := withinBudget(group, listed)
	config.Routed = routedNames(candidates)
	for _, service := range candidates {
		if service.Certificate != "" {
			config.CertificateSecrets = append(config.CertificateSecrets, service.FQDN)
		}
		if !service.entry.safeFor(group.Replicas, service.Hostname) {
			continue
		}
		name := names.TailscaleService(service.Hostname)
		served = append(served, service.entry.serve)
		if service.entry.translation != nil {
			translations[name] = service.entry.translation
		}

		if !service.Advertise || service.entry.silent {
			continue
		}
		for ordinal, proxy := range group.Replicas {
			// The tailnet fails over only when tailscaled does, so a replica must give up the names of a router that has stopped.
			if service.entry.forwarded && group.Router.Failing[ordinal] {
				continue
			}
			if service.entry.translation == nil || proxy.Translates(service.Hostname, service.entry.mappings) {
				config.Advertised[ordinal] = append(config.Advertised[ordinal], name)
			}
		}
	}

	slices.Sort(config.CertificateSecrets)
	translated, _ := json.Marshal(translations) // Each member is valid JSON.
	config.Files = map[string][]byte{ServeFile: serveconfig.File(served...), TranslationFile: translated}
	return config
}

func routedNames(candidates []candidate) (routed []routerconfig.Name) {
	candidates = slices.DeleteFunc(slices.Clone(candidates), func(c candidate) bool { return c.entry.routed == nil })
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.Created, b.Created) })
	for _, c := range candidates {
		routed = append(routed, *c.entry.routed)
	}
	return routed
}

// Hostnames returns the names that a group's files have.
func Hostnames(files map[string][]byte) (hostnames []string) {
	var serve struct{ Services map[string]json.RawMessage }
	var translations map[string]json.RawMessage
	_ = json.Unmarshal(files[ServeFile], &serve) // A file that cannot be read serves nothing.
	_ = json.Unmarshal(files[TranslationFile], &translations)
	for _, services := range []map[string]json.RawMessage{serve.Services, translations} {
		for service := range services {
			hostnames = append(hostnames, names.Hostname(service))
		}
	}
	return hostnames
}
