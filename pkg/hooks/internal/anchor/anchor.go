// Package anchor makes the Binder again when someone deletes it, and keeps the record of the
// default tailnet, which must outlive a Binder. Its parent is kube-system,
// the one object that every cluster has and nobody can delete.
package anchor

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/tailnets"
)

type objects struct {
	Binders webhook.Set[v1alpha1.Binder] `json:"Binder.tailsyncer.dev/v1alpha1"`
	Secrets webhook.Set[corev1.Secret]   `json:"Secret.v1"`
}

type request = webhook.Request[corev1.Namespace, objects, objects]

type controller struct{ tailnets *tailnets.Directory }

// New returns the anchor controller.
func New(directory *tailnets.Directory) webhook.Controller {
	c := controller{directory}
	return webhook.Hooks[corev1.Namespace, objects, objects]{
		Name:      "anchor",
		Style:     webhook.Decorator,
		Parent:    corev1.SchemeGroupVersion.WithKind("Namespace"),
		Customize: c.customize,
		Sync:      c.sync,
	}
}

func (c controller) customize(namespace *corev1.Namespace) []webhook.Rule {
	if namespace.Name != metav1.NamespaceSystem {
		return nil
	}
	return []webhook.Rule{webhook.All(v1alpha1.Binders), c.tailnets.Rule("")}
}

// sync leaves alone a Binder that someone else made. Its own has no spec, which is the administrator's to write.
func (c controller) sync(ctx context.Context, request *request) (response webhook.Response) {
	if request.Parent.Name != metav1.NamespaceSystem {
		return response
	}
	if len(request.Children.Binders) > 0 || len(request.Related.Binders) == 0 {
		response.Children = append(response.Children, &metav1.PartialObjectMetadata{
			TypeMeta:   webhook.TypeMeta(v1alpha1.GroupVersion, "Binder"),
			ObjectMeta: metav1.ObjectMeta{Name: v1alpha1.BinderName},
		})
	}
	if request.Manages(corev1.SchemeGroupVersion.WithResource("secrets")) {
		if record := c.tailnets.Record(ctx, request.Related.Binders.Get("", v1alpha1.BinderName), request.Related.Secrets); record != nil {
			response.Children = append(response.Children, record)
		}
	}
	return response
}
