package vipservice

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/utils/ptr"
	"tailscale.com/util/mak"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// watchedServices names the Services whose EndpointSlices matter to an offer.
func watchedServices(offer *v1alpha1.Offer) []string {
	services := slices.Clone(offer.NeedsEndpoints)
	for _, route := range offer.AllRoutes() {
		if service, _, found := strings.Cut(route.Lookup, "/"); found {
			services = append(services, service)
		}
	}
	slices.Sort(services)
	return slices.Compact(services)
}

// watchedServices is empty unless the name is bound.
func (q *question) watchedServices() []string {
	if q.Spec.Phase != v1alpha1.PhaseBound {
		return nil
	}
	return watchedServices(&q.Spec.Offer)
}

// observeBackends finds whether an offer has nowhere to send traffic, and
// the port numbers that its routes ask for.
func (q *question) observeBackends(observed webhook.Set[discoveryv1.EndpointSlice]) findings {
	spec := &q.Spec
	var lookups map[string]int32
	ready := len(spec.Offer.NeedsEndpoints) == 0
	ports := map[string]int32{}
	for _, slice := range observed.Sorted() {
		service := slice.Labels[discoveryv1.LabelServiceName]
		if slices.Contains(spec.Offer.NeedsEndpoints, service) && slices.ContainsFunc(slice.Endpoints, isReady) {
			ready = true
		}
		for _, port := range slice.Ports {
			if port.Port != nil {
				ports[service+"/"+ptr.Deref(port.Name, "")] = *port.Port
			}
		}
	}
	if spec.Offer.Web == nil {
		return findings{NoEndpoints: !ready || spec.Offer.Routed != nil && len(spec.Offer.Routed.Listeners) == 0}
	}

	routable := false
	for _, route := range spec.Offer.AllRoutes() {
		number, found := ports[route.Lookup]
		if found {
			mak.Set(&lookups, route.Lookup, number)
		}
		routable = routable || found || (route.Lookup == "" && route.Host != "")
	}
	return findings{NoEndpoints: !ready || !routable, Lookups: lookups}
}

// isReady follows the API's rule that an unknown state counts as ready.
func isReady(endpoint discoveryv1.Endpoint) bool { return ptr.Deref(endpoint.Conditions.Ready, true) }

// unattendedBackends returns the backends of an offer that is served although no
// source keeps it up to date. Their cluster IPs may pass to another tenant.
func (q *question) unattendedBackends() []v1alpha1.Backend {
	if q.Spec.Phase == v1alpha1.PhaseDraining {
		return q.Spec.Backends()
	}
	return nil
}

// changedBackends returns the present addresses of the unattended backends that
// have lost one that the offer holds. The Services are JSON, since one may also be the holder.
func (q *question) changedBackends(services map[string]jsontext.Value) (changed []v1alpha1.Backend) {
	for _, backend := range q.unattendedBackends() {
		namespace, name := backend.Locate(q.Spec.Holder)
		service, _ := v1alpha1.Unpack[corev1.Service](string(services[namespace+"/"+name]))
		present := slices.DeleteFunc(service.Spec.ClusterIPs, func(address string) bool { return address == corev1.ClusterIPNone })
		if slices.ContainsFunc(backend.ClusterIPs, func(held string) bool { return !slices.Contains(present, held) }) {
			changed = append(changed, v1alpha1.Backend{Service: backend.Service, ClusterIPs: present})
		}
	}
	return changed
}
