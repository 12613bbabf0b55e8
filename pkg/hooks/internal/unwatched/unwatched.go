// Package unwatched finds the Ingresses and Services that still have a claim
// though Metacontroller has stopped looking at them. That happens when one write,
// such as kubectl replace, removes both the annotation and the finalizer.
//
// Only the controller that made an Exposure can delete it, so this hook has that
// controller select the object again. For one that selects by the group annotation:
//  1. Give the object an empty annotation, and mark that as our doing.
//  2. Wait for the controller's finalizer, and take both annotations off.
//  3. The controller withdraws the claim, as from any object that lost its annotation.
//
// The controller that selects by a label takes that off by itself.
package unwatched

import (
	"context"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

type related struct {
	Exposures webhook.Set[metav1.PartialObjectMetadata] `json:"Exposure.tailsyncer.dev/v1alpha1"`
}

type request = webhook.Request[metav1.PartialObjectMetadata, webhook.None, related]

// New returns the unwatched controller.
func New() webhook.Controller {
	return webhook.Hooks[metav1.PartialObjectMetadata, webhook.None, related]{
		Name:         "unwatched",
		Style:        webhook.Decorator,
		Parent:       kinds.Ingress.GroupVersion.WithKind(kinds.Ingress.Name),
		OtherParents: []schema.GroupVersionKind{kinds.Service.GroupVersion.WithKind(kinds.Service.Name)},
		Customize:    customize,
		Sync:         sync,
	}
}

const (
	// annotationRecalled marks an empty group annotation as ours.
	annotationRecalled = "tailsyncer.dev/recalled"
	// recallPace is how often a recall is looked at. The manifest ignores writes of a status
	// or a finalizer, which may be what a step waits for, or what made its own write conflict.
	recallPace = time.Second
)

func customize(object *metav1.PartialObjectMetadata) []webhook.Rule {
	return []webhook.Rule{webhook.Labelled(v1alpha1.Exposures, map[string]string{names.LabelSource: string(object.UID)}).In(object.Namespace)}
}

func sync(_ context.Context, request *request) (response webhook.Response) {
	object := request.Parent
	controllers := kinds.Find(object.Kind).Controllers
	grouped, ungrouped := controllers[0], controllers[1]
	group, annotated := object.Annotations[names.AnnotationProxyGroup]
	recalled := metav1.HasAnnotation(object.ObjectMeta, annotationRecalled)

	switch {
	case !annotated && lostTrack(grouped, request):
		response.Annotations = map[string]*string{names.AnnotationProxyGroup: new(""), annotationRecalled: new("true")}
	case recalled && group != "":
		response.Annotations = map[string]*string{annotationRecalled: nil}
	case recalled && !lostTrack(grouped, request):
		response.Annotations = map[string]*string{names.AnnotationProxyGroup: nil, annotationRecalled: nil}
	}
	if !metav1.HasLabel(object.ObjectMeta, names.LabelUngrouped) && lostTrack(ungrouped, request) {
		response.Labels = map[string]*string{names.LabelUngrouped: new("true")}
	}
	if response.Annotations != nil || response.Labels != nil || recalled {
		response.ResyncWithin(recallPace)
	}
	return response
}

// lostTrack reports whether a controller has an Exposure on the object, and no finalizer.
func lostTrack(controller kinds.Controller, request *request) bool {
	object := request.Parent
	return object.DeletionTimestamp == nil && !slices.Contains(object.Finalizers, controller.Finalizer()) &&
		slices.ContainsFunc(request.Related.Exposures.Sorted(), func(exposure *metav1.PartialObjectMetadata) bool {
			return metav1.IsControlledBy(exposure, object) && exposure.DeletionTimestamp == nil &&
				exposure.Annotations[names.AnnotationDecorator] == controller.Name()
		})
}
