// Package webhook speaks version 2 of Metacontroller's webhook protocol, in types.
//
// A controller declares what it reads as two structs, one for its children and
// one for its related objects, with a [Set] for each kind:
//
//	type related struct {
//		Pods      webhook.Set[corev1.Pod]         `json:"Pod.v1"`
//		Exposures webhook.Set[v1alpha1.Exposure] `json:"Exposure.tailsyncer.dev/v1alpha1"`
//	}
//
// The request is decoded into them in one pass; other kinds are kept as they came.
package webhook

import (
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
)

// Request is a sync or finalize call about a parent P with children C and
// related objects R. Any of them may be stale.
type Request[P, C, R any] struct {
	Parent   *P
	Children C
	Related  R

	childResources []resourceRule
	otherRelated   otherSets
}

// OtherRelated returns the related objects of a kind that R does not declare, as
// JSON. It reports false if no rule selected the kind.
func (r *Request[P, C, R]) OtherRelated(kind schema.GroupVersionKind) (objects map[string]jsontext.Value, selected bool) {
	objects, selected = r.otherRelated[kind.Kind+"."+kind.GroupVersion().String()]
	return objects, selected
}

// Manages reports whether the calling controller lists a child resource.
// Optional kinds may be returned only if it does.
func (r *Request[P, C, R]) Manages(resource schema.GroupVersionResource) bool {
	return slices.Contains(r.childResources, ruleFor(resource))
}

// Set holds the objects of one kind by name, or by namespace/name if they have one.
type Set[T any] map[string]*T

// Get returns the named object, or nil. Cluster-scoped objects have no namespace.
func (s Set[T]) Get(namespace, name string) *T {
	if namespace == "" {
		return s[name]
	}
	return s[namespace+"/"+name]
}

// Sorted returns the objects by namespace and name.
func (s Set[T]) Sorted() []*T {
	objects := make([]*T, 0, len(s))
	for _, key := range slices.Sorted(maps.Keys(s)) {
		objects = append(objects, s[key])
	}
	return objects
}

// None stands for the children or related objects of a controller that has none.
type None struct{}

// AppliedByDefault reports whether Metacontroller last wrote a child with its default apply
// strategy. Server-side apply removes the sign at its first update, which a terminating child never gets.
func AppliedByDefault(child metav1.Object) bool {
	_, found := child.GetAnnotations()[names.AnnotationLastApplied]
	return found && child.GetDeletionTimestamp() == nil
}
