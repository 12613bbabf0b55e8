// Package anchor makes the Binder again when someone deletes it. Its parent is
// kube-system, the one object that every cluster has and nobody can delete.
package anchor

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

type binders struct {
	Binders webhook.Set[metav1.PartialObjectMetadata] `json:"Binder.tailsyncer.dev/v1alpha1"`
}

// New returns the anchor controller.
func New() webhook.Controller {
	return webhook.Hooks[corev1.Namespace, binders, binders]{
		Name:      "anchor",
		Style:     webhook.Decorator,
		Parent:    corev1.SchemeGroupVersion.WithKind("Namespace"),
		Customize: customize,
		Sync:      sync,
	}
}

func customize(namespace *corev1.Namespace) []webhook.Rule {
	if namespace.Name != metav1.NamespaceSystem {
		return nil
	}
	return []webhook.Rule{webhook.All(v1alpha1.Binders)}
}

// sync leaves alone a Binder that someone else made. Its own has no spec, which is the administrator's to write.
func sync(_ context.Context, request *webhook.Request[corev1.Namespace, binders, binders]) webhook.Response {
	if len(request.Children.Binders) == 0 && (len(request.Related.Binders) > 0 || request.Parent.Name != metav1.NamespaceSystem) {
		return webhook.Response{}
	}
	return webhook.Response{Children: []metav1.Object{&metav1.PartialObjectMetadata{
		TypeMeta:   webhook.TypeMeta(v1alpha1.GroupVersion, "Binder"),
		ObjectMeta: metav1.ObjectMeta{Name: v1alpha1.BinderName},
	}}}
}
