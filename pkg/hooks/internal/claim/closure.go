package claim

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// Close returns an Exposure that closes the paths of offers which may not be served. Another Ingress
// with the same host would otherwise get their requests. A full namespace gets no further Exposure.
func (s *Source) Close(offers []v1alpha1.Offer) []metav1.Object {
	spec := v1alpha1.ExposureSpec{Since: s.Object.CreationTimestamp}
	for _, offer := range offers {
		closure := v1alpha1.Closure{Hostname: offer.Hostname}
		for _, route := range offer.Web.Routes {
			closure.Routes = append(closure.Routes, route.Requests())
		}
		if closure.Routes != nil {
			spec.Closures = append(spec.Closures, closure)
		}
	}
	if tooLarge([]v1alpha1.ExposureSpec{spec}) != nil {
		for i := range spec.Closures {
			spec.Closures[i].Routes = nil
		}
	}
	if spec.Closures == nil || s.namespaceFull() && len(s.Exposures) == 0 {
		return nil
	}
	exposure := s.exposure(spec)
	exposure.Name = s.exposureName("/closed")
	return []metav1.Object{exposure}
}
