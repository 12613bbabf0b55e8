package render

import (
	"cmp"

	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
	"github.com/tailsyncer/tailsyncer/internal/offline/sim"
)

// supplyCertificates gives each TLS Secret that a claim names a certificate for its hosts, as cert-manager
// would. The content of a Secret in the input is never read.
func (c *cluster) supplyCertificates() {
	hosts := map[v1alpha1.SecretReference][]string{}
	var references []v1alpha1.SecretReference
	need := func(reference v1alpha1.SecretReference, host string) {
		if hosts[reference] == nil {
			references = append(references, reference)
		}
		hosts[reference] = append(hosts[reference], cmp.Or(host, "*"))
	}
	for _, claim := range all[v1alpha1.Exposure](c, kinds.Exposure.Name) {
		offer := cmp.Or(claim.Spec.Offer, &v1alpha1.Offer{})
		for _, domain := range offer.Domains {
			for _, secret := range domain.Secrets {
				need(v1alpha1.SecretReference{Namespace: claim.Namespace, Name: secret}, domain.Host)
			}
		}
		for _, listener := range cmp.Or(offer.Routed, &v1alpha1.Routed{}).Listeners {
			for _, reference := range listener.Certificates {
				need(reference, listener.Hostname)
			}
		}
	}
	for _, reference := range references {
		key := c.key("Secret", reference.Namespace, reference.Name)
		c.supplied[key] = c.supplied[key] || c.server.Get(key) == nil
		// This fails only for a name that is not valid. The claim is then told that there is no such Secret.
		if data, err := sim.NewCertificate(1, c.Clock().Now(), hosts[reference]...); err == nil {
			_, _ = c.server.Apply(key, fieldManager+"-certificates", apiserver.Encode(&corev1.Secret{Data: data}))
		}
	}
}

// domainRoutes returns what a web offer takes under its own domains.
func domainRoutes(offer *v1alpha1.Offer) (rows table) {
	for _, domain := range offer.Domains {
		web := &v1alpha1.Web{HTTPS: offer.Web.HTTPS && len(domain.Secrets) > 0, HTTP: offer.Web.HTTP, Routes: offer.RoutesOf(domain)}
		rows = append(rows, webRoutes(domain.Host, web)...)
	}
	return rows
}
