package ingress

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/claim"
)

// An Ingress cannot tell whether its group has a router. So it claims each host outside the tailnet's
// domain as a domain of the host's first label, and learns from the verdict which of them are served.

// domains returns the ways in which the Ingress gave a host that are outside the tailnet's domain, sorted.
func (h host) domains() (domains []string) {
	for _, written := range h.written {
		if domain := names.Normalize(written); !onTailnet(domain) && len(validation.IsDNS1123Subdomain(domain)) == 0 {
			domains = append(domains, domain)
		}
	}
	slices.Sort(domains)
	return slices.Compact(domains)
}

// readDomains returns a host's domains, each with the rules that name it or no host. One that no
// rule names has those of the name on the tailnet, as in "host: wiki" beside "hosts: [wiki.example.com]".
func readDomains(ingress *networkingv1.Ingress, h host, rules []rule, web *v1alpha1.Web) (domains []v1alpha1.Domain, backends []string) {
	for _, name := range h.domains() {
		own := rules
		if slices.ContainsFunc(rules, func(r rule) bool { return r.host == name }) {
			own = slices.DeleteFunc(slices.Clone(rules), func(r rule) bool { return r.rank == rankHost && r.host != name })
		}
		served, _ := tableFor(host{h.name, []string{name}}, own) // The table of the host itself has told of the same problems.
		domain := v1alpha1.Domain{Host: name, Secrets: secretsFor(ingress, name)}
		domains, backends = append(domains, domain.WithRoutes(served.routes(), web)), append(backends, served.services()...)
	}
	return domains, backends
}

// secretsFor names the Secrets of the entries of spec.tls that list a host, or else have a wildcard for it, or else list no host.
func secretsFor(ingress *networkingv1.Ingress, domain string) (secrets []string) {
	for _, listed := range []string{domain, wildcardFor(domain), ""} {
		for _, tls := range ingress.Spec.TLS {
			lists := slices.ContainsFunc(tls.Hosts, func(written string) bool { return names.Normalize(written) == listed })
			if (lists || listed == "" && len(tls.Hosts) == 0) && tls.SecretName != "" && !slices.Contains(secrets, tls.SecretName) {
				secrets = append(secrets, tls.SecretName)
			}
		}
		if secrets != nil {
			break
		}
	}
	return secrets
}

func wildcardFor(domain string) string {
	_, parent, _ := strings.Cut(domain, ".")
	return "*." + parent
}

// unusedSecrets warns of a secretName that is for no own domain.
func unusedSecrets(ingress *networkingv1.Ingress, hosts []host) []*v1alpha1.Problem {
	var used []string
	for _, h := range hosts {
		for _, domain := range h.domains() {
			used = append(used, secretsFor(ingress, domain)...)
		}
	}
	for _, tls := range ingress.Spec.TLS {
		if tls.SecretName != "" && !slices.Contains(used, tls.SecretName) {
			return []*v1alpha1.Problem{v1alpha1.Problemf(reasons.FieldIgnored, "spec.tls.secretName is ignored: the proxies get "+
				"a certificate for the name on the tailnet, and neither read nor fill Secret %.253q; remove it", tls.SecretName)}
		}
	}
	return nil
}

// domainProblems tells of each domain of a claim that is not served as it asks. It is silent
// until the verdict is on the present claim, since an earlier one could not have had a new domain.
func domainProblems(status *claim.Status, config settings.Settings) (problems []*v1alpha1.Problem) {
	spec, name := &status.Exposure.Spec, status.Name
	if spec.Offer == nil || name == nil || name.FQDN == "" {
		return nil
	}
	for _, problem := range name.Certificates {
		if _, own := spec.Offer.Domain(problem.Listener); own || problem.Listener == name.FQDN {
			problems = append(problems, &problem.Problem)
		}
	}
	for _, domain := range spec.Offer.Domains {
		switch served := slices.Contains(name.Domains, domain.Host); {
		case domain.Host == name.FQDN || status.Claim != spec.Digest():
		case !served:
			problems = append(problems, v1alpha1.Problemf(reasons.DomainNotServed, "host %s is served only as %s; an own domain needs %s",
				domain.Host, name.FQDN, strings.Join(needs(domain, spec.Offer.Web, config), ", and ")))
		case spec.Offer.Web.HTTPS && len(domain.Secrets) > 0 && !config.AllowOwnCertificates:
			problems = append(problems, v1alpha1.Problemf(reasons.DomainNotServed,
				"host %s is served only on port 80, and with HTTPS only as %s; that needs %s", domain.Host, name.FQDN, needsConsent))
		}
	}
	return problems
}

const (
	needsRouter  = "a ProxyGroup to which an administrator has given the annotation " + names.AnnotationRouter + "=true"
	needsConsent = "an administrator to set --allow-own-certificates"
)

// needs lists what a domain that is not served may lack.
func needs(domain v1alpha1.Domain, web *v1alpha1.Web, config settings.Settings) (lacking []string) {
	if web.HTTP != v1alpha1.HTTPServe && len(domain.Secrets) == 0 {
		lacking = append(lacking, "a secretName in spec.tls")
	}
	if web.HTTP != v1alpha1.HTTPServe && !config.AllowOwnCertificates {
		lacking = append(lacking, needsConsent)
	}
	return append(lacking, needsRouter)
}

// deviceDomains warns of the hosts that a dedicated proxy serves under another name.
func deviceDomains(ingress *networkingv1.Ingress, status *claim.Status) (problems []*v1alpha1.Problem) {
	device := status.Exposure.Spec.Device
	if device == nil || status.Device == nil || status.Device.FQDN == "" {
		return nil
	}
	h := host{name: device.Hostname}
	for _, given := range mentions(ingress, defaultName{}) {
		if firstLabel(given.value) == h.name {
			h.written = append(h.written, given.value)
		}
	}
	// A Headscale's tailnet may have any domain.
	_, suffix, _ := strings.Cut(status.Device.FQDN, ".")
	for _, domain := range h.domains() {
		if domain != h.name+"."+suffix {
			problems = append(problems, v1alpha1.Problemf(reasons.DomainNotServed,
				"host %s is served only as %s, by a dedicated proxy; an own domain needs %s", domain, status.Device.FQDN, needsRouter))
		}
	}
	return problems
}

// ownDomains returns the hosts of a claim that its group's router serves.
func ownDomains(status *claim.Status) []string {
	if status.Exposure.Spec.Offer == nil || status.Name == nil {
		return nil
	}
	return slices.DeleteFunc(status.Exposure.Spec.Offer.Hosts(), func(host string) bool { return !slices.Contains(status.Name.Domains, host) })
}

// severalAddresses tells an Ingress with several names where its own domains are. external-dns points
// every host of an Ingress at every address in its status, so the status lists none.
func severalAddresses(statuses []*claim.Status) *v1alpha1.Problem {
	var records []string
	for _, status := range statuses {
		for _, domain := range ownDomains(status) {
			records = append(records, fmt.Sprintf("%s at %s", domain, cmp.Or(strings.Join(status.Name.Addresses, " and "), "no address yet")))
		}
	}
	if len(statuses) < 2 || records == nil {
		return nil
	}
	return v1alpha1.Problemf(reasons.SeveralAddresses, "the status lists no address for external-dns, because the hosts have "+
		"different ones; give each an Ingress of its own, or make DNS records for %s", strings.Join(records, ", "))
}
