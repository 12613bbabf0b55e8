package stockoperator

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

// Held is an object that has finalizers of the stock operator's ProxyGroup
// controllers. Those of standalone proxies don't count: we don't replace them.
type Held struct {
	*metav1.PartialObjectMetadata
	Resource schema.GroupVersionResource
	// Stock are those finalizers, and Others the rest.
	Stock, Others []string
}

func (h Held) String() string { return kube.Describe(h.Kind, h) }

// FindHeld returns the held ProxyGroups, ProxyClasses, Ingresses and Services.
func FindHeld(ctx context.Context, client dynamic.Interface) ([]Held, error) {
	var found []Held
	for _, resource := range []schema.GroupVersionResource{
		tailscale.ProxyGroups(settings.StockAPIGroup), tailscale.ProxyClasses(settings.StockAPIGroup), kube.Ingresses, kube.Services,
	} {
		objects, err := kube.List[metav1.PartialObjectMetadata](ctx, client, resource, "", "")
		if err != nil {
			return nil, err
		}
		for _, object := range objects {
			if held := sortFinalizers(resource, object); len(held.Stock) > 0 {
				found = append(found, held)
			}
		}
	}
	return found, nil
}

func sortFinalizers(resource schema.GroupVersionResource, object *metav1.PartialObjectMetadata) Held {
	stock := []string{names.StockIngressFinalizer, names.StockServiceFinalizer, apiServerFinalizer}
	if resource.Group == settings.StockAPIGroup || resource == kube.Services && object.Annotations[names.AnnotationProxyGroup] != "" {
		stock = append(stock, names.StockFinalizer)
	}

	held := Held{PartialObjectMetadata: object, Resource: resource}
	for _, finalizer := range object.Finalizers {
		if slices.Contains(stock, finalizer) {
			held.Stock = append(held.Stock, finalizer)
		} else {
			held.Others = append(held.Others, finalizer)
		}
	}
	return held
}
