package claim

import (
	"net/netip"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// kept returns the last good claims of an invalid source. Their offers are marked,
// so that the vipservice hook takes over watching their backends' cluster IPs.
func kept(earlier []*v1alpha1.Exposure, desired Desired) []v1alpha1.ExposureSpec {
	var specs []v1alpha1.ExposureSpec
	for _, exposure := range earlier {
		spec := exposure.Spec
		switch {
		case spec.Offer != nil:
			spec.Offer = keptOffer(*spec.Offer, desired.Backends)
		case spec.Device != nil:
			if spec.Device = keptDevice(spec.Device, desired); spec.Device == nil {
				continue
			}
		}
		specs = append(specs, spec)
	}
	return specs
}

func keptOffer(offer v1alpha1.Offer, backends []*corev1.Service) *v1alpha1.Offer {
	if offer.Web != nil && !offer.Kept {
		offer.Web = new(*offer.Web)
		offer.Web.Routes = withServiceNames(offer.Web.Routes, backends)
	}
	offer.Kept = true
	return &offer
}

// withServiceNames completes routes that an older release stored without their
// Services' names. One whose address no backend has cannot be watched, and is closed.
func withServiceNames(routes []v1alpha1.Route, backends []*corev1.Service) []v1alpha1.Route {
	routes = slices.Clone(routes)
	for i, route := range routes {
		if _, err := netip.ParseAddr(route.Host); err != nil || route.Service != "" {
			continue
		}
		switch found := slices.IndexFunc(backends, func(service *corev1.Service) bool {
			return service.Spec.ClusterIP == route.Host || names.Normalize(service.Spec.ExternalName) == route.Host
		}); {
		case found < 0:
			routes[i].Host = ""
		case backends[found].Spec.ClusterIP != "":
			routes[i].Service = backends[found].Name
		}
	}
	return routes
}
