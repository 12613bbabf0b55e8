package claim

import (
	"slices"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// common returns the part of an invalid object's last good claims that it still asks for.
func common(earlier []*v1alpha1.Exposure, wanted []v1alpha1.ExposureSpec) []v1alpha1.ExposureSpec {
	var specs []v1alpha1.ExposureSpec
	for _, exposure := range earlier {
		spec := exposure.Spec
		i := slices.IndexFunc(wanted, func(next v1alpha1.ExposureSpec) bool { return sameSubject(spec, next) })
		switch {
		case i < 0:
			continue
		case spec.Offer != nil:
			spec.Offer = spec.Offer.Common(wanted[i].Offer)
		case spec.Device != nil:
			spec.Device = spec.Device.Common(wanted[i].Device)
		default:
			spec.Egress = spec.Egress.Common(wanted[i].Egress)
		}
		if spec.Leaving = false; asksForSomething(spec) {
			specs = append(specs, spec)
		}
	}
	return specs
}

// sameSubject reports whether two claims are both for a device, for egress, or for one hostname.
func sameSubject(a, b v1alpha1.ExposureSpec) bool {
	if a.Offer != nil && b.Offer != nil {
		return a.Offer.Hostname == b.Offer.Hostname
	}
	return (a.Device != nil && b.Device != nil) || (a.Egress != nil && b.Egress != nil)
}

func asksForSomething(spec v1alpha1.ExposureSpec) bool {
	return spec.Offer != nil || spec.Egress != nil || spec.Device != nil
}
