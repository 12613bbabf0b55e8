package claim

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// formerLabel is what an earlier release's marker put on the objects that name no group.
const formerLabel = "tailsyncer.dev/ungrouped"

// anySource is an object of any kind in the table, with its JSON.
type anySource struct {
	metav1.PartialObjectMetadata
	text []byte
}

func (a *anySource) UnmarshalJSON(text []byte) error {
	a.text = slices.Clone(text)
	return json.Unmarshal(text, &a.PartialObjectMetadata)
}

type markerAttachments struct {
	Marks webhook.Set[v1alpha1.Mark] `json:"Mark.tailsyncer.dev/v1alpha1"`
}

type markerRequest = webhook.Request[anySource, markerAttachments, GatewayObjects]

// NewMarker returns the controller that labels the objects that are ours to serve. The kinds in the table must share one.
//
// Metacontroller cannot select by class, and puts its finalizer on all that a controller with a finalize hook selects.
// So the marker, which has none, sees every object without the label, and each kind's own controller selects by it.
func NewMarker(table Kinds, config settings.Settings) webhook.Controller {
	hooks := webhook.Hooks[anySource, markerAttachments, GatewayObjects]{
		Name: table[0].Controllers[1].Route, Style: webhook.Decorator, Needs: v1alpha1.Marks,
		Customize: func(*anySource) []webhook.Rule { return table[0].ClassRules },
		Check: func(request *markerRequest) error {
			if _, err := table.Open(request.Parent.Kind, request.Parent.text, config); err != nil {
				return errors.New(`"object" has a value of the wrong type or format`)
			}
			return nil
		},
		Sync: func(_ context.Context, request *markerRequest) webhook.Response {
			source, _ := table.Open(request.Parent.Kind, request.Parent.text, config)
			source.GatewayObjects = request.Related
			return source.mark(len(request.Children.Marks) > 0)
		},
	}
	for _, row := range table {
		hooks.OtherParents = append(hooks.OtherParents, row.GroupVersion.WithKind(row.Name))
	}
	hooks.Parent = hooks.OtherParents[0]
	return hooks
}

// mark labels an object that is ours, and attaches a Mark.
//
// An object that stops being ours loses the label to its own controller, which withdraws its claims, and leaves the
// fence's annotation as the sign of that. But one write, such as kubectl replace, can take the label and the finalizer
// at once. Only the Mark then shows that there are claims, and the label is set again so that they are withdrawn.
func (s *Source) mark(hasMark bool) (response webhook.Response) {
	finalizing := slices.Contains(s.Meta.Finalizers, kinds.Find(s.Kind.Kind).Controllers[0].Finalizer())
	left := !finalizing && s.Meta.Annotations[names.AnnotationFence] == FencePassed
	switch {
	case s.Meta.DeletionTimestamp != nil:
		return response
	case s.MayBeOurs(), hasMark && !finalizing && !left:
		response.Labels = map[string]*string{names.LabelMarked: new(names.Marked(s.Meta.UID))}
		if metav1.HasLabel(*s.Meta, formerLabel) {
			response.Labels[formerLabel] = nil
		}
	case left && !hasMark:
		response.Annotations = map[string]*string{names.AnnotationFence: nil}
		return response
	case left, !hasMark:
		return response
	}
	response.Children = []metav1.Object{&v1alpha1.Mark{
		TypeMeta: webhook.TypeMeta(v1alpha1.GroupVersion, "Mark"),
		ObjectMeta: metav1.ObjectMeta{
			Namespace: s.Meta.Namespace, Name: s.exposureName("/mark"),
			// The Binder adopts and deletes one that a restore has left with no owner.
			Labels: map[string]string{names.LabelBinder: v1alpha1.BinderName},
		},
	}}
	return response
}
