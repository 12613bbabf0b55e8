package dnsconfig

import (
	"slices"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// source is something in the cluster that a name may stand for.
type source struct {
	fqdn   string
	holder v1alpha1.Source
	since  time.Time
	// addresses are empty while it cannot take traffic.
	addresses []string
	// ports are all that it carries, or nil for any.
	ports []v1alpha1.EgressPort
	// direct says that it is the exposed Service itself, and not a proxy that leads to the tailnet.
	direct bool
	// unrouted says that no proxy takes what reaches its addresses.
	unrouted bool
}

// state is how well a source works. More is better.
type state int

const (
	addressless state = iota
	unrouted
	working
)

func (s source) state() state {
	switch {
	case len(s.addresses) == 0:
		return addressless
	case s.unrouted:
		return unrouted
	default:
		return working
	}
}

func gatherSources(o observed) []source {
	return slices.Concat(egressSources(o), dedicatedSources(o), directSources(o))
}

// egressSources lead to the Service that a group keeps for each target.
func egressSources(o observed) (sources []source) {
	for _, route := range o.Related.EgressRoutes.Sorted() {
		egress := route.Spec.Egress
		if egress == nil || egress.FQDN == "" {
			continue
		}
		next := source{fqdn: egress.FQDN, holder: route.Spec.Holder, since: route.CreationTimestamp.Time, ports: egress.Ports}
		next.unrouted = route.Spec.ReadyReplicas == 0
		if service := o.Related.Services.Get(o.namespace, route.Name); service != nil {
			next.addresses = service.Spec.ClusterIPs
		}
		sources = append(sources, next)
	}
	return sources
}

// dedicatedSources lead to the ready Pod of a dedicated egress proxy, or of an Ingress that forwards
// the cluster's traffic. Nothing listens on the Pod of any other Ingress.
func dedicatedSources(o observed) (sources []source) {
	for _, proxy := range o.Related.Proxies.Sorted() {
		spec := &proxy.Spec
		if !spec.Runs() {
			continue
		}
		fqdn := spec.Device.TailnetFQDN
		if spec.Device.Web != nil && spec.Device.ForwardClusterTraffic {
			fqdn = proxy.Status.FQDN
		}
		if fqdn != "" {
			next := source{fqdn: names.Normalize(fqdn), holder: spec.Holder, since: spec.Since.Time, addresses: proxy.Status.PodIPs}
			sources = append(sources, next)
		}
	}
	return sources
}

// directSources lead to exposed Services themselves. A group's proxies answer for
// its names on the tailnet only.
func directSources(o observed) (sources []source) {
	for _, service := range o.Related.VIPServices.Sorted() {
		spec := &service.Spec
		// Until the name is registered, it may turn out to be someone else's.
		if spec.Direct() && len(service.Status.Addresses) > 0 {
			stream := spec.Offer.WithBackends(service.Status.ChangedBackends).Stream
			next := source{fqdn: spec.FQDN, holder: spec.Holder, addresses: stream.ClusterIPs, direct: true}
			for _, port := range stream.Ports {
				next.ports = append(next.ports, v1alpha1.EgressPort{Number: port.Number, Protocol: port.Protocol})
			}
			sources = append(sources, next)
		}
	}
	return sources
}
