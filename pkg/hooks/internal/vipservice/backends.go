package vipservice

import (
	"slices"
	"strings"

	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/utils/ptr"
	"tailscale.com/util/mak"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// watchedServices names the Services whose EndpointSlices matter to an offer.
func watchedServices(offer *v1alpha1.Offer) []string {
	services := slices.Clone(offer.NeedsEndpoints)
	if offer.Web != nil {
		for _, route := range offer.Web.Routes {
			if service, _, found := strings.Cut(route.Lookup, "/"); found {
				services = append(services, service)
			}
		}
	}
	slices.Sort(services)
	return slices.Compact(services)
}

// observeBackends reports whether an offer has nowhere to send traffic, and
// finds the port numbers that its routes ask for.
func observeBackends(spec *v1alpha1.VIPServiceSpec, observed webhook.Set[discoveryv1.EndpointSlice]) (none bool, lookups map[string]int32) {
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
		return !ready, nil
	}

	routable := false
	for _, route := range spec.Offer.Web.Routes {
		number, found := ports[route.Lookup]
		if found {
			mak.Set(&lookups, route.Lookup, number)
		}
		routable = routable || found || (route.Lookup == "" && route.Host != "")
	}
	return !ready || !routable, lookups
}

// isReady follows the API's rule that an unknown state counts as ready.
func isReady(endpoint discoveryv1.Endpoint) bool { return ptr.Deref(endpoint.Conditions.Ready, true) }
