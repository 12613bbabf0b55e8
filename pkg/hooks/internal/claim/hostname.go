package claim

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// Has reports whether the source claims or holds a hostname now.
func (s *Source) Has(hostname string) bool {
	service := s.VIPServices[hostname]
	proxy := s.proxy()
	return (service != nil && service.Spec.IsFor(s.Object.UID)) ||
		(proxy != nil && proxy.Spec.Device != nil && proxy.Spec.Device.Hostname == hostname) ||
		s.Exposures.Get(s.Object.Namespace, s.exposureName(hostname)) != nil
}

// Wish is what the last holder of a hostname wants with it.
type Wish int

// The wishes, from the weakest.
const (
	// Left says that the holder has given the name up by its own act.
	Left Wish = iota
	// Yields says that it would have the name, unless its namespace has a better claim.
	Yields
	// Wants says that it asks for the name, in a group or on a device, or may do so again once a mistake is corrected.
	Wants
)

// WishFor returns what an object that is ours wants with a hostname, given what it asks for.
func (s *Source) WishFor(hostname string, desired Desired) Wish {
	// Whether an object is too large, or its class is wrong, takes more than the object to tell.
	told := func(reason string) bool {
		return strings.Contains(s.Object.Annotations[names.AnnotationStatus], reason+": ")
	}
	switch {
	case desired.Refused != nil && desired.Refused.Reason == reasons.CanaryIngress:
		return Yields
	case cmp.Or(desired.Refused, desired.Invalid, s.badGroupName()) != nil,
		slices.ContainsFunc([]string{reasons.ClaimTooLarge, reasons.InvalidIngressClass, reasons.InvalidIngress}, told),
		desired.Device != nil && desired.Device.Hostname == hostname,
		slices.ContainsFunc(desired.Offers, func(offer v1alpha1.Offer) bool { return offer.Hostname == hostname }):
		return Wants
	default:
		return Left
	}
}

// Mounts returns the paths of the routes that the source claims now.
func (s *Source) Mounts() sets.Set[string] {
	mounts := sets.New[string]()
	for _, exposure := range s.claims() {
		for _, web := range []*v1alpha1.Web{ptr.Deref(exposure.Spec.Offer, v1alpha1.Offer{}).Web, ptr.Deref(exposure.Spec.Device, v1alpha1.Device{}).Web} {
			for _, route := range ptr.Deref(web, v1alpha1.Web{}).Routes {
				mounts.Insert(route.Mount)
			}
		}
	}
	return mounts
}
