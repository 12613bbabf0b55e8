// Package ingressconfig turns a group's VIPServices into the files that its
// proxies read, and says which names each replica may advertise. It does no I/O.
//
// The files are shared, and a proxy exits on an entry that it dislikes. So an
// entry is checked before it goes in, and a bad one is left out alone.
package ingressconfig

import (
	"encoding/json"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"
	"tailscale.com/kube/ingressservices"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
	"github.com/tailsyncer/tailsyncer/pkg/serveconfig"
)

// The keys of an ingress group's ConfigMap.
const (
	ServeFile       = "serve-config.json"
	TranslationFile = ingressservices.IngressConfigKey
)

// Group is an ingress ProxyGroup.
type Group struct {
	Name string
	// Userspace proxies cannot translate addresses, so they forward TCP ports.
	Userspace bool
	Replicas  []*replica.Replica
	// Writable names the Secrets that the proxies' Role covers by now.
	Writable sets.Set[string]
	// Budget bounds the files; see [Budget]. The binder keeps to it, so this is
	// only a backstop. Zero means no bound.
	Budget int
}

// Config is what a group's proxies should be told.
type Config struct {
	// Files is the content of the group's ConfigMap.
	Files map[string][]byte
	// Advertised holds each replica's Tailscale Service names, sorted.
	Advertised [][]string
	// CertificateSecrets names the TLS Secrets that the proxies may use, sorted.
	CertificateSecrets []string
}

// Build returns the config for the VIPServices of a group, given sorted by name.
func Build(group Group, services []*v1alpha1.VIPService) Config {
	config := Config{Advertised: make([][]string, len(group.Replicas))}
	var served []serveconfig.Entry
	translations := map[string]json.RawMessage{}

	for _, service := range withinBudget(group, services) {
		if secret := CertificateSecret(service.VIPService); secret != "" {
			config.CertificateSecrets = append(config.CertificateSecrets, secret)
		}
		if !service.entry.safeFor(group.Replicas, service.Name) {
			continue
		}
		name := names.TailscaleService(service.Name)
		served = append(served, service.entry.serve)
		if service.entry.translation != nil {
			translations[name] = service.entry.translation
		}

		if !Advertise(service.VIPService, group.Name) {
			continue
		}
		for ordinal, proxy := range group.Replicas {
			if service.entry.translation == nil || proxy.Translates(service.Name, service.entry.mappings) {
				config.Advertised[ordinal] = append(config.Advertised[ordinal], name)
			}
		}
	}

	slices.Sort(config.CertificateSecrets)
	translated, _ := json.Marshal(translations) // Each member is valid JSON.
	config.Files = map[string][]byte{ServeFile: serveconfig.File(served...), TranslationFile: translated}
	return config
}

// Serves reports whether a group should have a name in its config.
func Serves(service *v1alpha1.VIPService, group string) bool {
	spec := &service.Spec
	if !slices.Contains(spec.Groups(), group) {
		return false
	}
	return spec.Phase == v1alpha1.PhaseBound || (spec.Phase == v1alpha1.PhaseDraining && service.DeletionTimestamp == nil)
}

// Advertise reports whether a group should draw traffic for a name.
func Advertise(service *v1alpha1.VIPService, group string) bool {
	spec, status := &service.Spec, &service.Status
	if spec.Phase != v1alpha1.PhaseBound || !Serves(service, group) || len(status.Addresses) == 0 || status.NoEndpoints {
		return false
	}
	if group != spec.ProxyGroup && slices.Contains(service.Report().ServedBy, spec.ProxyGroup) {
		return false
	}
	// Without a certificate, clients are better off with another cluster,
	// unless there is a port 80 to answer on.
	return !spec.Offer.TerminatesTLS() || service.CertificateState() == v1alpha1.CertificateIssued ||
		(spec.Offer.Web != nil && spec.Offer.Web.HTTP != "")
}

// MayTerminateTLS reports whether a proxy has a name's certificate, or could store
// it. The issuer orders one the moment that its config asks. If it cannot store
// that, it throws it away, and is slow to order another.
func MayTerminateTLS(service *v1alpha1.VIPService, writable sets.Set[string]) bool {
	state := service.CertificateState()
	return state == v1alpha1.CertificateIssued || (state == v1alpha1.CertificatePending && writable.Has(service.Spec.FQDN))
}

// CertificateSecret returns the name of a VIPService's TLS Secret, or "" if it has none.
func CertificateSecret(service *v1alpha1.VIPService) string {
	if !service.Spec.Offer.NeedsCertificate() || service.Status.Certificate == nil {
		return ""
	}
	return service.Spec.FQDN
}
