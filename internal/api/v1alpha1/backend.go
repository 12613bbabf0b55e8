package v1alpha1

import (
	"strings"

	"github.com/tailsyncer/tailsyncer/internal/api/routing"
)

// Backend is a Service that an offer reaches by cluster IP.
type Backend struct {
	// Service is its name in the holder's namespace, or <namespace>/<name> for a routed offer.
	Service string `json:"service"`
	// ClusterIPs are absent if it is gone, or has none any more.
	ClusterIPs []string `json:"clusterIPs,omitempty"`
}

// Locate returns the namespace and the name of the Service.
func (b Backend) Locate(holder Source) (namespace, name string) {
	if namespace, name, found := strings.Cut(b.Service, "/"); found {
		return namespace, name
	}
	return holder.Namespace, b.Service
}

// Backends returns the Services whose cluster IPs the offer holds, each once.
func (s *VIPServiceSpec) Backends() (backends []Backend) {
	if stream := s.Offer.Stream; stream != nil {
		return []Backend{{s.Holder.Name, stream.ClusterIPs}}
	}
	seen := map[string]bool{"": true}
	add := func(service, host string) {
		if !seen[service] {
			seen[service], backends = true, append(backends, Backend{service, []string{host}})
		}
	}
	for _, route := range s.Offer.AllRoutes() {
		add(route.Service, route.Host)
	}
	s.Offer.Routed.MapBackends(func(backend routing.Backend) routing.Backend {
		add(backend.Service, backend.Host)
		return backend
	})
	return backends
}

// WithBackends returns a copy of the offer that has the present addresses of
// some of its Services. A freed cluster IP may be another tenant's.
func (o Offer) WithBackends(changed []Backend) Offer {
	if len(changed) == 0 {
		return o
	}
	present := map[string][]string{}
	for _, backend := range changed {
		present[backend.Service] = backend.ClusterIPs
	}
	hostOf := func(service, held string) string {
		switch addresses, found := present[service]; {
		case !found:
			return held
		case len(addresses) == 0:
			return ""
		default:
			return addresses[0]
		}
	}

	if o.Stream != nil {
		o.Stream = new(*o.Stream)
		o.Stream.ClusterIPs = changed[0].ClusterIPs
	}
	o.Routed = o.Routed.MapBackends(func(backend routing.Backend) routing.Backend {
		backend.Host = hostOf(backend.Service, backend.Host)
		return backend
	})
	return o.MapRoutes(func(route Route) Route {
		route.Host = hostOf(route.Service, route.Host)
		return route
	})
}
