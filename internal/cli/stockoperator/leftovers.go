package stockoperator

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
)

// Held is an object that has finalizers of the stock operator.
type Held struct {
	*metav1.PartialObjectMetadata
	Kind *kinds.Kind
	// Stock are those finalizers, and Others the rest.
	Stock, Others []string
}

func (h Held) String() string { return kube.Describe(h.Kind.Name, h) }

// Standalone reports whether the object is an Ingress or a Service for which the
// stock operator runs a proxy of its own. Egress through a group has the same finalizer.
func (h Held) Standalone() bool {
	return h.Kind.Role == kinds.Annotated && h.Annotations[names.AnnotationProxyGroup] == "" && slices.Contains(h.Stock, names.StockFinalizer)
}

// FindHeld returns the held objects of every kind that we serve, and of some others.
func FindHeld(ctx context.Context, client dynamic.Interface, others ...*kinds.Kind) ([]Held, error) {
	var found []Held
	for _, kind := range kinds.Where(func(kind *kinds.Kind) bool { return len(kind.StockFinalizers) > 0 || slices.Contains(others, kind) }) {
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
	held := Held{PartialObjectMetadata: object, Kind: kind}
	for _, finalizer := range object.Finalizers {
		if finalizer == names.StockFinalizer || slices.Contains(kind.StockFinalizers, names.PlainFinalizer(finalizer)) {
			held.Stock = append(held.Stock, finalizer)
		} else {
			held.Others = append(held.Others, finalizer)
		}
	}
	return held
}
