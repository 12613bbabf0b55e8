package binder

import (
	"maps"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// owner is the Binder and its cluster, as its children refer to them.
type owner struct {
	// clusterID is the UID of kube-system, if that is in view.
	clusterID  types.UID
	binderID   string
	references []metav1.OwnerReference
}

func newOwner(request *request) owner {
	o := owner{binderID: binderID(request.Parent)}
	if namespace := request.Related.Namespaces.Get("", metav1.NamespaceSystem); namespace != nil {
		o.clusterID = namespace.UID
	}
	o.references = v1alpha1.Owners(o.clusterID, binderReference(request.Parent))
	return o
}

func binderID(binder *v1alpha1.Binder) string { return names.Digest(8, string(binder.UID)) }

// binderReference does not block the Binder's deletion. A deleted VIPService may
// be waiting for the next Binder, which cannot come until this one has gone.
func binderReference(binder *v1alpha1.Binder) metav1.OwnerReference {
	reference := metav1.NewControllerRef(binder, v1alpha1.GroupVersion.WithKind("Binder"))
	reference.BlockOwnerDeletion = nil
	return *reference
}

// childMeta labels a child for the Binder's selector, and lets it outlive the Binder.
func (o owner) childMeta(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Name:            name,
		Labels:          map[string]string{names.LabelBinder: v1alpha1.BinderName, names.LabelBinderID: o.binderID},
		OwnerReferences: o.references,
	}
}

// restored reports whether a stored object came from a backup. That can be told
// only until the binder has written it.
func (o owner) restored(object metav1.Object) bool {
	return object.GetUID() != "" && o.clusterID != "" && v1alpha1.AnchorOf(object) != o.clusterID
}

// ofEarlierBinders selects what this Binder has not written yet. Such an object is
// no child until the garbage collector has taken the earlier Binder off it, and
// meanwhile its hostname or its ports must not look free.
func ofEarlierBinders(resource schema.GroupVersionResource, binder *v1alpha1.Binder) webhook.Rule {
	rule := webhook.Labelled(resource, map[string]string{names.LabelBinder: v1alpha1.BinderName})
	rule.Selector.MatchExpressions = []metav1.LabelSelectorRequirement{
		{Key: names.LabelBinderID, Operator: metav1.LabelSelectorOpNotIn, Values: []string{binderID(binder)}},
	}
	return rule
}

// withEarlier returns the children, and the objects that are yet to become children.
func withEarlier[T any](children, earlier webhook.Set[T]) webhook.Set[T] {
	if len(earlier) == 0 {
		return children
	}
	all := maps.Clone(earlier)
	maps.Copy(all, children)
	return all
}
