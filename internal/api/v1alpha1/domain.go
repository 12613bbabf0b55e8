package v1alpha1

import "slices"

// Domain is a host outside the tailnet's own domain, under which a group's router serves a web offer too.
type Domain struct {
	Host string `json:"host"`
	// Secrets name TLS Secrets in the claim's namespace. A claim never holds a key.
	Secrets []string `json:"secrets,omitempty"`
	// OwnRoutes says that Routes take the place of the web offer's.
	// +optional
	OwnRoutes bool    `json:"ownRoutes,omitzero"`
	Routes    []Route `json:"routes,omitempty"`
}

// RoutesOf returns the routes of one of a web offer's domains.
func (o *Offer) RoutesOf(domain Domain) []Route {
	if domain.OwnRoutes {
		return domain.Routes
	}
	return o.Web.Routes
}

// WithRoutes returns the domain with some routes, which it stores only if they differ from those of its web offer.
func (d Domain) WithRoutes(routes []Route, web *Web) Domain {
	if d.OwnRoutes, d.Routes = !slices.Equal(routes, web.Routes), nil; d.OwnRoutes && len(routes) > 0 {
		d.Routes = routes
	}
	return d
}

// Domain returns the offer's domain for a host, if it has one.
func (o *Offer) Domain(host string) (Domain, bool) {
	if i := slices.IndexFunc(o.Domains, func(domain Domain) bool { return domain.Host == host }); i >= 0 {
		return o.Domains[i], true
	}
	return Domain{}, false
}

// Hosts returns those of the offer's domains.
func (o *Offer) Hosts() (hosts []string) {
	for _, domain := range o.Domains {
		hosts = append(hosts, domain.Host)
	}
	return hosts
}

// AllRoutes returns the routes of a web offer, and then those that its domains have of their own. The caller must not change them.
func (o *Offer) AllRoutes() []Route {
	if o.Web == nil {
		return nil
	}
	routes := slices.Clip(o.Web.Routes)
	for _, domain := range o.Domains {
		routes = append(routes, domain.Routes...)
	}
	return routes
}

// MapRoutes returns a copy of the offer in which a function has changed every route, those of its domains included.
func (o Offer) MapRoutes(change func(Route) Route) Offer {
	changed := func(routes []Route) []Route {
		routes = slices.Clone(routes)
		for i := range routes {
			routes[i] = change(routes[i])
		}
		return routes
	}
	if o.Web != nil {
		o.Web, o.Domains = new(*o.Web), slices.Clone(o.Domains)
		o.Web.Routes = changed(o.Web.Routes)
		for i := range o.Domains {
			o.Domains[i].Routes = changed(o.Domains[i].Routes)
		}
	}
	return o
}

// commonDomains returns the domains that two versions of a web offer have, for the common part of their Web.
func commonDomains(old, next *Offer, web *Web) (both []Domain) {
	if web == nil {
		return nil
	}
	for _, domain := range old.Domains {
		if wanted, found := next.Domain(domain.Host); found {
			routes := commonRoutes(old.RoutesOf(domain), next.RoutesOf(wanted))
			domain.Secrets = commonItems(domain.Secrets, wanted.Secrets)
			both = append(both, domain.WithRoutes(routes, web))
		}
	}
	return both
}
