// Package giveback returns to their owners the Secrets and ConfigMaps that
// Metacontroller has adopted for their labels, such as someone's copy of one of ours.
//
// A hook cannot let go of a child: one that it leaves out is deleted, and one that it
// returns must have its parent's labels. So:
//  1. The parent's hook returns the object with a mark, and changes nothing else.
//  2. This package's controller selects the mark. It removes that and the labels that were adopted.
//  3. Metacontroller sees that the object no longer matches, and takes its owner reference off.
package giveback

import (
	"context"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// adoptedBy are the labels by which our parents select their children.
var adoptedBy = []string{names.LabelBinder, names.LabelControllerUID}

type object[T any] interface {
	*T
	metav1.Object
	GetObjectKind() schema.ObjectKind
}

// Others parts a hook's own children from the others, and returns those marked, for the hook to answer with.
func Others[T any, P object[T]](children webhook.Set[T], isOurs func(P) bool) (ours webhook.Set[T], marked []metav1.Object) {
	ours = maps.Clone(children)
	for _, key := range slices.Sorted(maps.Keys(children)) {
		child := P(children[key])
		if isOurs(child) {
			continue
		}
		delete(ours, key)
		mark := &metav1.PartialObjectMetadata{ObjectMeta: metav1.ObjectMeta{
			Namespace: child.GetNamespace(), Name: child.GetName(), Labels: map[string]string{names.LabelGiveBack: "true"},
		}}
		mark.SetGroupVersionKind(child.GetObjectKind().GroupVersionKind())
		for _, label := range adoptedBy {
			if value, found := child.GetLabels()[label]; found {
				mark.Labels[label] = value
			}
		}
		marked = append(marked, mark)
	}
	return ours, marked
}

type request = webhook.Request[metav1.PartialObjectMetadata, webhook.None, webhook.None]

// New returns the controller of the marked objects.
func New() webhook.Controller {
	return webhook.Hooks[metav1.PartialObjectMetadata, webhook.None, webhook.None]{
		Name:         "giveback",
		Style:        webhook.Decorator,
		Parent:       corev1.SchemeGroupVersion.WithKind("Secret"),
		OtherParents: []schema.GroupVersionKind{corev1.SchemeGroupVersion.WithKind("ConfigMap")},
		NoSpec:       true,
		Sync: func(context.Context, *request) webhook.Response {
			removed := map[string]*string{names.LabelGiveBack: nil}
			for _, label := range adoptedBy {
				removed[label] = nil
			}
			return webhook.Response{Labels: removed}
		},
	}
}
