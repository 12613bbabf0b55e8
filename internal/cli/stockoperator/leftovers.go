package stockoperator

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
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

// FindHeld returns the held objects of every kind that we serve.
func FindHeld(ctx context.Context, client dynamic.Interface) ([]Held, error) {
	var found []Held
	for _, kind := range kinds.Where(func(kind *kinds.Kind) bool { return len(kind.StockFinalizers) > 0 }) {
		objects, err := kube.List[metav1.PartialObjectMetadata](ctx, client, kind.StockResource(), "", "")
		if err != nil {
			return nil, err
		}
		for _, object := range objects {
			if held := sortFinalizers(kind, object); len(held.Stock) > 0 {
				found = append(found, held)
			}
		}
	}
	return found, nil
}

func sortFinalizers(kind *kinds.Kind, object *metav1.PartialObjectMetadata) Held {
	stock := kind.StockFinalizers
	// Egress through a group has the same finalizer as a standalone proxy.
	if kind == kinds.Service && object.Annotations[names.AnnotationProxyGroup] != "" {
		stock = append(slices.Clone(stock), names.StockFinalizer)
	}

	held := Held{PartialObjectMetadata: object, Resource: kind.StockResource()}
	for _, finalizer := range object.Finalizers {
		if slices.Contains(stock, finalizer) {
			held.Stock = append(held.Stock, finalizer)
		} else {
			held.Others = append(held.Others, finalizer)
		}
	}
	return held
}
