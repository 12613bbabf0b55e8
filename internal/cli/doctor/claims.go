package doctor

import (
	"cmp"
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"tailscale.com/util/set"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
)

// checkClaims finds the Exposures of objects that lost both their annotation and
// their finalizer, as by kubectl replace. No hook is called for those.
func (e *examination) checkClaims(ctx context.Context, found *notes) error {
	exposures, exposuresErr := kube.List[v1alpha1.Exposure](ctx, e.client, v1alpha1.Exposures, "", "")
	ingresses, ingressesErr := kube.List[metav1.PartialObjectMetadata](ctx, e.client, kube.Ingresses, "", "")
	services, servicesErr := kube.List[metav1.PartialObjectMetadata](ctx, e.client, kube.Services, "", "")
	if err := cmp.Or(exposuresErr, ingressesErr, servicesErr); err != nil {
		return err
	}

	unwatched := set.Set[types.UID]{}
	for _, object := range slices.Concat(ingresses, services) {
		if !metav1.HasAnnotation(object.ObjectMeta, names.AnnotationProxyGroup) &&
			!slices.Contains(object.Finalizers, names.IngressFinalizer) && !slices.Contains(object.Finalizers, names.ServiceFinalizer) {
			unwatched.Add(object.UID)
		}
	}
	for _, exposure := range exposures {
		if owner := metav1.GetControllerOf(exposure); owner != nil && unwatched.Contains(owner.UID) {
			found.add(Problem, "Run `kubectl -n "+exposure.Namespace+" delete exposure "+exposure.Name+"`.",
				"%s %s/%s names no ProxyGroup, but its claim still stands", owner.Kind, exposure.Namespace, owner.Name)
		}
	}
	found.otherwise("none has outlived its object's annotation")
	return nil
}
