package doctor

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"tailscale.com/util/set"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
)

// checkClaims finds the Exposures of objects that lost both their annotation and
// their finalizer, as by kubectl replace. No hook is called for those.
func (e *examination) checkClaims(ctx context.Context, found *notes) error {
	exposures, err := kube.List[v1alpha1.Exposure](ctx, e.client, v1alpha1.Exposures, "", "")
	if err != nil {
		return err
	}
	unwatched := set.Set[types.UID]{}
	for _, kind := range kinds.WithRole(kinds.Annotated) {
		objects, err := kube.List[metav1.PartialObjectMetadata](ctx, e.client, kind.Resource(e.syncer.APIGroup), "", "")
		if err != nil {
			return err
		}
		for _, object := range objects {
			if !metav1.HasAnnotation(object.ObjectMeta, names.AnnotationProxyGroup) && !slices.ContainsFunc(object.Finalizers, kind.IsOurFinalizer) {
				unwatched.Add(object.UID)
			}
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
