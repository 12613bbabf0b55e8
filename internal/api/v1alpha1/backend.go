package v1alpha1

import "slices"

// Backend is a Service that an offer reaches by cluster IP.
type Backend struct {
	// Service is its name, in the holder's namespace.
	Service string `json:"service"`
	// ClusterIPs are absent if it is gone, or has none any more.
	ClusterIPs []string `json:"clusterIPs,omitempty"`
}

// Backends returns the Services whose cluster IPs the offer holds, each once.
func (s *VIPServiceSpec) Backends() []Backend {
	if stream := s.Offer.Stream; stream != nil {
		return []Backend{{s.Holder.Name, stream.ClusterIPs}}
	}
	if s.Offer.Web == nil {
		return nil
	}
	var backends []Backend
	for _, route := range s.Offer.Web.Routes {
		if route.Service != "" && !slices.ContainsFunc(backends, func(b Backend) bool { return b.Service == route.Service }) {
			backends = append(backends, Backend{route.Service, []string{route.Host}})
		}
	}
	return backends
}

// WithBackends returns a copy of the offer that has the present addresses of
// some of its Services. A freed cluster IP may be another tenant's.
func (o Offer) WithBackends(changed []Backend) Offer {
	for _, backend := range changed {
		if o.Stream != nil {
			o.Stream = new(*o.Stream)
			o.Stream.ClusterIPs = backend.ClusterIPs
		}
		if o.Web != nil {
			o.Web = new(*o.Web)
			o.Web.Routes = withBackend(o.Web.Routes, backend)
		}
	}
	return o
}

func withBackend(routes []Route, backend Backend) []Route {
	host := ""
	if len(backend.ClusterIPs) > 0 {
		host = backend.ClusterIPs[0]
	}
	routes = slices.Clone(routes)
	for i := range routes {
		if routes[i].Service == backend.Service {
			routes[i].Host = host
		}
	}
	return routes
}
