package claim

import (
	"slices"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// An object that moves between a group and a device is served where it was until
// the destination can serve it:
//  1. The object makes its new claim, and keeps the old ones, marked as leaving.
//  2. Once the binder can grant the new claim, it disregards the old ones.
//  3. The object sees that they are no longer served, and withdraws them.

// leaving returns the claims that the object has, and that are served, on the side that it is not moving to.
func (s *Source) leaving(read Reader, toDevice bool) (exposures []*v1alpha1.Exposure) {
	served := slices.DeleteFunc(s.claims(), func(exposure *v1alpha1.Exposure) bool {
		return (exposure.Spec.Device != nil) == toDevice || !s.isServed(exposure.Spec)
	})
	if len(served) == 0 {
		return nil
	}
	specs, _ := s.validSpecs(read(!toDevice), served[0].Spec.ProxyGroup)
	for _, spec := range specs {
		if slices.ContainsFunc(served, func(exposure *v1alpha1.Exposure) bool { return sameSubject(exposure.Spec, spec) }) {
			spec.Leaving = true
			exposures = append(exposures, s.exposure(spec))
		}
	}
	return exposures
}

// isServed reports whether the binder still answers one of the object's claims by serving it.
func (s *Source) isServed(spec v1alpha1.ExposureSpec) bool {
	status := s.status(s.exposure(spec))
	switch {
	case status.Proxy != nil:
		return status.Proxy.Spec.Runs()
	case status.Route != nil:
		return status.Route.Spec.Egress != nil
	case status.Part != nil:
		return true
	default:
		// With other terms, it is the other decorator's claim that is served.
		return status.VIPService != nil && status.VIPService.Spec.Offer.Terms.DefaultGroup == spec.Offer.Terms.DefaultGroup
	}
}

// nameFor names a claim's Exposure. Claims of a device and of egress have no
// hostname to tell them apart, and during a move one object has both.
func (s *Source) nameFor(spec v1alpha1.ExposureSpec) string {
	if spec.Offer != nil {
		return s.exposureName(spec.Offer.Hostname)
	}
	for _, exposure := range s.claims() {
		if sameSubject(exposure.Spec, spec) {
			return exposure.Name
		}
	}
	if name := s.exposureName(""); s.Exposures.Get(s.Object.Namespace, name) == nil {
		return name
	}
	return s.exposureName("/moved")
}
