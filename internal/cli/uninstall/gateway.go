package uninstall

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/retry"

	"github.com/tailsyncer/tailsyncer/internal/api/gatewayapi"
	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
)

// clearGatewayAPI takes our part out of the status of routes and GatewayClasses, which have no finalizer of ours,
// and deletes the Gateways' DNS records.
func (u *Uninstall) clearGatewayAPI(ctx context.Context) error {
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		r := kube.NewReader(ctx, u.Client)
		for _, kind := range []*kinds.Kind{kinds.HTTPRoute, kinds.GRPCRoute, kinds.GatewayClass} {
			for _, object := range kube.All[unstructured.Unstructured](r, kind.StockResource()) {
				if withoutOurStatus(r, kind, object) {
					_, err := u.Client.Resource(kind.StockResource()).Namespace(object.GetNamespace()).UpdateStatus(ctx, object, metav1.UpdateOptions{})
					r.Fail(ignoreNotFound(err))
				}
			}
		}
		for _, records := range kube.All[unstructured.Unstructured](r, gatewayapi.DNSEndpoints) {
			if records.GetAnnotations()[names.AnnotationDecorator] == kinds.Gateway.Controllers[0].Name() {
				r.Fail(u.remove(ctx, gatewayapi.DNSEndpoints, records.GetNamespace(), records.GetName()))
			}
		}
		return r.Err()
	})
}

// withoutOurStatus edits an object, and reports whether it had anything of ours.
func withoutOurStatus(r *kube.Reader, kind *kinds.Kind, object *unstructured.Unstructured) bool {
	if kind == kinds.GatewayClass {
		class := kube.As[gatewayapi.GatewayClass](r, object)
		object.Object["status"] = map[string]any{}
		return class.IsOurs() && len(class.Status.SupportedFeatures) > 0
	}
	entries, _, _ := unstructured.NestedSlice(object.Object, "status", "parents")
	others := slices.DeleteFunc(slices.Clone(entries), func(entry any) bool {
		fields, _ := entry.(map[string]any)
		return fields["controllerName"] == gatewayapi.Controller
	})
	object.Object["status"] = map[string]any{"parents": others}
	return len(others) < len(entries)
}
