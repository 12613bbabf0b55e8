package v1alpha1

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// When an edit is invalid or refused, only what both versions ask for is served.
// The Common methods return that part, or nil if there is none. Their receiver is
// the version that was being served. Addresses always come from the new version,
// because a cluster IP that was freed may be another tenant's.

// Common returns the part of an offer that its next version asks for too.
func (o *Offer) Common(next *Offer) *Offer {
	if next == nil || next.Hostname != o.Hostname || next.Tenant != o.Tenant {
		return nil
	}
	both := *o
	both.Tags, both.Web, both.Stream = commonTags(o.Tags, next.Tags), o.Web.Common(next.Web), o.Stream.Common(next.Stream)
	both.Domains, both.Routed = commonDomains(o, next, both.Web), o.Routed.Common(next.Routed)
	if next.Exclusive && (!o.Exclusive || o.StaysShared) {
		both.Exclusive, both.StaysShared = true, next.StaysShared
	}
	if len(both.Tags) == 0 || (both.Web == nil && both.Routed == nil && both.Stream == nil && !both.APIServer) {
		return nil
	}
	return &both
}

// Common returns the part of a device that its next version asks for too.
func (d *Device) Common(next *Device) *Device {
	if next == nil || next.Hostname != d.Hostname {
		return nil
	}
	both := *d
	both.Tags, both.Web = commonTags(d.Tags, next.Tags), d.Web.Common(next.Web)
	both.Funnel, both.TLSOptional = d.Funnel && next.Funnel, d.TLSOptional && next.TLSOptional
	both.ForwardClusterTraffic = d.ForwardClusterTraffic && next.ForwardClusterTraffic
	if d.ClusterIP != "" {
		both.ClusterIP = next.ClusterIP
	}
	both.ExternalName = same(d.ExternalName, next.ExternalName)
	both.TailnetIP, both.TailnetFQDN = same(d.TailnetIP, next.TailnetIP), same(d.TailnetFQDN, next.TailnetFQDN)
	if len(both.Tags) == 0 || (both.Web == nil && both.ClusterIP+both.ExternalName+both.EgressTarget() == "") {
		return nil
	}
	return &both
}

// Common returns the ports of an egress that its next version asks for too, on the same host.
func (e *Egress) Common(next *Egress) *Egress {
	if e == nil || next == nil || same(e.FQDN, next.FQDN)+same(e.IP, next.IP) == "" {
		return nil
	}
	both := *e
	both.Ports = commonPorts(e.Ports, next.Ports, func(port EgressPort) portKey { return portKey{port.Number, port.Protocol} })
	if len(both.Ports) == 0 {
		return nil
	}
	return &both
}

// Common returns the part of a stream that its next version asks for too.
func (s *Stream) Common(next *Stream) *Stream {
	if s == nil || next == nil {
		return nil
	}
	both := *s
	both.ClusterIPs, both.Forward = next.ClusterIPs, s.Forward || next.Forward
	both.CertificateSecret = same(s.CertificateSecret, next.CertificateSecret)
	both.Ports = commonPorts(s.Ports, next.Ports, func(port StreamPort) portKey { return portKey{port.Number, port.Protocol} })
	if both.Forward && len(both.TCPPorts()) == 0 {
		return nil
	}
	return &both
}

// Common returns the ports and routes that the next version asks for too. It adds
// no route, so the result is never larger than what was being served. A route whose
// backend has changed stays without one, so that a shorter path does not get its requests.
func (w *Web) Common(next *Web) *Web {
	if w == nil || next == nil {
		return nil
	}
	both := &Web{HTTPS: w.HTTPS && next.HTTPS, HTTP: same(w.HTTP, next.HTTP), Routes: commonRoutes(w.Routes, next.Routes)}
	if both.HTTPS && w.HTTP != "" && next.HTTP != "" {
		both.HTTP = cmp.Or(both.HTTP, HTTPRedirect)
	}
	if !both.HTTPS && both.HTTP != HTTPServe {
		return nil
	}
	return both
}

func commonRoutes(served, next []Route) []Route {
	both, wanted := []Route{}, map[Route]Route{}
	for _, route := range next {
		wanted[route.Requests()] = route
	}
	for _, old := range served {
		if route, found := wanted[old.Requests()]; found {
			if !old.sameBackend(route) {
				// The route still names its backend, and so returns when that does.
				route, route.Host = old, ""
			}
			both = append(both, route)
		}
	}
	return both
}

// Requests returns the route without its backend.
func (r Route) Requests() Route { return Route{Mount: r.Mount, Exact: r.Exact} }

// sameBackend takes a Service for the same whatever its cluster IP.
func (r Route) sameBackend(other Route) bool {
	return r.Number == other.Number && r.Lookup == other.Lookup && (same(r.Service, other.Service) != "" || same(r.Host, other.Host) != "")
}

// commonTags keeps the old tags if the new ones could not be read.
func commonTags(old, next []string) []string {
	if len(next) == 0 {
		return old
	}
	return sets.List(sets.New(old...).Intersection(sets.New(next...)))
}

type portKey struct {
	number   int32
	protocol corev1.Protocol
}

func commonPorts[P any](old, next []P, key func(P) portKey) []P {
	wanted := sets.New[portKey]()
	for _, port := range next {
		wanted.Insert(key(port))
	}
	return slices.DeleteFunc(slices.Clone(old), func(port P) bool { return !wanted.Has(key(port)) })
}

// commonItems returns nil if there are none, as a list that was stored and read again would be.
func commonItems[T comparable](old, next []T) (both []T) {
	for _, item := range old {
		if slices.Contains(next, item) {
			both = append(both, item)
		}
	}
	return both
}

// same returns a value that both versions have, or else the zero value.
func same[T comparable](old, next T) (value T) {
	if old == next {
		return old
	}
	return value
}
