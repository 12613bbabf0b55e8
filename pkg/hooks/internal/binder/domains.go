package binder

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// lacksRouter says why a group, which may be nil, cannot serve an offer that only a router can.
func (g *group) lacksRouter(offer *v1alpha1.Offer) *v1alpha1.Problem {
	if g == nil || g.Router || offer.Routed == nil {
		return nil
	}
	return v1alpha1.Problemf(reasons.NoRouter,
		"ProxyGroup %q has no router; name a group that has, or ask an administrator to annotate this one with %s=true",
		g.Name, names.AnnotationRouter)
}

// servedDomains returns those of an offer's domains that a group, which may be nil, can serve.
// A domain needs a router, and either a certificate or a port 80 that serves the routes.
func (f *facts) servedDomains(offer *v1alpha1.Offer, g *group) (served []v1alpha1.Domain) {
	if g == nil || !g.Router || offer.Web == nil {
		return nil
	}
	for _, domain := range offer.Domains {
		if !f.settings.AllowOwnCertificates || !offer.Web.HTTPS {
			domain.Secrets = nil
		}
		if domain.Host != g.fqdn(offer.Hostname, "") && (len(domain.Secrets) > 0 || offer.Web.HTTP == v1alpha1.HTTPServe) {
			served = append(served, domain)
		}
	}
	return served
}

// mergedDomains gives each domain the paths and the Secrets of the Ingresses that name it, and of no other. The closures apply to all.
func mergedDomains(members, closures []*claim, web *v1alpha1.Web) (merged []v1alpha1.Domain) {
	var hosts []string
	for _, c := range members {
		hosts = append(hosts, c.Offer.Hosts()...)
	}
	slices.Sort(hosts)
	for _, host := range slices.Compact(hosts) {
		domain, naming := v1alpha1.Domain{Host: host}, slices.Clone(closures)
		for _, c := range members {
			if own, found := c.Offer.Domain(host); found {
				domain.Secrets = append(domain.Secrets, own.Secrets...)
				naming = append(naming, c.withOffer(&v1alpha1.Offer{Hostname: c.hostname(), Web: &v1alpha1.Web{Routes: c.Offer.RoutesOf(own)}}))
			}
		}
		slices.Sort(domain.Secrets)
		domain.Secrets = slices.Compact(domain.Secrets)
		slices.SortStableFunc(naming, byAge)
		merged = append(merged, domain.WithRoutes(mergedRoutes(pathOwners(naming), closures), web))
	}
	return merged
}

// domainShare says how much of a claim is served under its own domains in a merged offer: some route, and every route.
func domainShare(c *claim, merged *v1alpha1.Offer) (some, all bool) {
	all = true
	for _, own := range c.Offer.Domains {
		domain, found := merged.Domain(own.Host)
		if !found {
			continue
		}
		served := sets.New(merged.RoutesOf(domain)...)
		some, all = some || served.HasAny(c.Offer.RoutesOf(own)...), all && served.HasAll(c.Offer.RoutesOf(own)...)
	}
	return some, some && all
}

// sharesName is the problem of an Ingress that is served under its own domain, and has lost a path of the tailnet's name.
func sharesName(c *claim) *v1alpha1.Problem {
	return v1alpha1.Problemf(reasons.DomainsShareName,
		"%s shares hostname %q, and so its address and the tailnet's access rules, with an older Ingress, which answers to the "+
			"tailnet's name; if they need different access rules, give them different first labels", c.Offer.Domains[0].Host, c.hostname())
}

// routerState returns what a name's group says of its router. A missing list does not mean that the router has lost the name.
func routerState(spec *v1alpha1.VIPServiceSpec, current *v1alpha1.VIPService, advert v1alpha1.Advert) *v1alpha1.RouterState {
	if !spec.Offer.UsesRouter() {
		return nil
	}
	if advert.Advertised && spec.ProxyGroup == current.Spec.ProxyGroup {
		return cmp.Or(advert.Router, current.Report().Router)
	}
	return advert.Router
}
