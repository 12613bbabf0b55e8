package ingressconfig

import (
	"net/http"
	"net/netip"
	"net/url"
	"slices"

	"github.com/tailsyncer/tailsyncer/internal/api/routing"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
	"github.com/tailsyncer/tailsyncer/internal/proxy/routerconfig"
	"github.com/tailsyncer/tailsyncer/pkg/serveconfig"
)

// A name goes to the router in steps, so that no connection is forwarded to a socket on which nothing listens:
//  1. The name is in [Config.Routed], from which the routers' Secret is written.
//  2. Once that Secret has a port's socket, and every Pod has a router, the proxies forward the port.
//  3. Once some listener can answer, the name is advertised.
//
// Until then, and on a group that has lost its router, the proxies themselves serve a web offer under the tailnet's name.

// Router is the state of a group's routers.
type Router struct {
	// Namespace is that of the proxies.
	Namespace string
	// Everywhere says that every Pod has one.
	Everywhere bool
	// Failing has the ordinals of the replicas whose router has stopped.
	Failing map[int]bool
	Written routerconfig.Written
}

func (n *Name) usesRouter() bool { return n.Routed != nil || len(n.Domains) > 0 }

// forRouter returns the name as the routers are to serve it.
func (n *Name) forRouter(proxies string) *routerconfig.Name {
	name := &routerconfig.Name{Hostname: n.Hostname, Namespace: n.Namespace, Address: firstOf(n.Addresses, netip.Addr.Is4)}
	if n.Certificate == v1alpha1.CertificateIssued {
		name.TailnetCertificate = v1alpha1.SecretReference{Namespace: proxies, Name: n.FQDN}
	}
	if n.Routed != nil {
		name.Listeners = n.Routed.Listeners
	} else {
		name.Listeners = n.webListeners()
	}
	return name
}

// webListeners serve a web offer under each of its domains, and under the names that it has on the tailnet.
func (n *Name) webListeners() (listeners []v1alpha1.Listener) {
	offer := v1alpha1.Offer{Web: n.Web}
	listen := func(host, secureHost string, certificates []v1alpha1.SecretReference, secure bool, routes []v1alpha1.Route) {
		rules := webRules(routes)
		if secure = secure && n.Web.HTTPS; secure && host == secureHost {
			listeners = append(listeners,
				v1alpha1.Listener{Name: host, Port: 443, Hostname: host, TLS: true, Certificates: certificates, Rules: rules})
		}
		if n.Web.HTTP == v1alpha1.HTTPRedirect {
			redirect := &routing.Target{Scheme: "https", Hostname: secureHost, Status: http.StatusMovedPermanently}
			rules = []routing.Rule{{Match: routing.Match{Path: "/"}, Filters: []routing.Filter{{Redirect: redirect}}}}
		}
		if n.Web.HTTP == v1alpha1.HTTPServe || n.Web.HTTP == v1alpha1.HTTPRedirect && secure {
			listeners = append(listeners, v1alpha1.Listener{Name: host, Port: 80, Hostname: host, Rules: rules})
		}
	}
	for _, domain := range n.Domains {
		var certificates []v1alpha1.SecretReference
		for _, secret := range domain.Secrets {
			certificates = append(certificates, v1alpha1.SecretReference{Namespace: n.Namespace, Name: secret})
		}
		listen(domain.Host, domain.Host, certificates, certificates != nil, offer.RoutesOf(domain))
	}
	listen(n.FQDN, n.FQDN, nil, true, n.Web.Routes)
	listen(n.Hostname, n.FQDN, nil, true, n.Web.Routes)
	return listeners
}

// webRules returns routes in order of precedence. They come sorted by path, with a prefix before an exact one.
func webRules(routes []v1alpha1.Route) (rules []routing.Rule) {
	for _, route := range slices.Backward(routes) {
		rule := routing.Rule{Match: routing.Match{Path: (&url.URL{Path: route.Mount}).EscapedPath(), Exact: route.Exact}}
		if route.Host != "" && route.Number > 0 {
			rule.Backends = []routing.Backend{{Host: route.Host, Port: route.Number, Weight: 1}}
			if route.TLS {
				rule.Backends[0].Protocol = routing.HTTPS
			}
		}
		rules = append(rules, rule)
	}
	return rules
}

// routerEntry returns the entry of a name that uses the router. web is the entry in which the proxies serve it themselves, if they can.
func routerEntry(name *Name, base serveconfig.Service, web entry, group Group) entry {
	routed := name.forRouter(group.Router.Namespace)
	forwarding := func(listens func(netip.AddrPort) bool) entry {
		service := base
		for _, port := range routed.Ports() {
			if listens(port.Socket) {
				backend := serveconfig.Backend{Host: port.Socket.Addr().String(), Port: int(port.Socket.Port())}
				service.Forwards = append(service.Forwards, serveconfig.Forward{Port: int(port.Number), Backend: backend, ProxyProtocol: 2})
			}
		}
		return serveEntry(service)
	}
	whole := forwarding(func(netip.AddrPort) bool { return true })
	anyReplica := func(holds func(*replica.Replica, string, []byte) bool) bool {
		return slices.ContainsFunc(group.Replicas, func(r *replica.Replica) bool { return holds(r, name.Hostname, whole.serve.JSON()) })
	}

	next := web
	switch written, found := group.Router.Written[name.Hostname]; {
	case !group.Router.Everywhere:
	case found:
		next = forwarding(func(socket netip.AddrPort) bool { return slices.Contains(written.Sockets, socket) })
		next.forwarded, next.silent = true, len(written.Ports) == 0
	case anyReplica((*replica.Replica).HasEntry):
		// The RouterConfig is being made again, and the routers keep their table meanwhile.
		next = whole
		next.forwarded = true
		next.silent = !slices.ContainsFunc(group.Replicas, func(r *replica.Replica) bool { return r.Advertises(name.Hostname) })
	case !anyReplica((*replica.Replica).WouldReject):
		next = entry{} // Nothing is served yet, and a port that changed its type later would have to close.
	}
	next.routed, next.bytes = routed, max(len(whole.serve.JSON()), len(web.serve.JSON()))+routed.Cost()
	return next
}
