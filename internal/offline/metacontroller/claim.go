package metacontroller

import (
	"errors"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// The marks that Metacontroller puts on children.
const (
	controllerUIDLabel  = "controller-uid"
	decoratorAnnotation = "metacontroller.k8s.io/decorator-controller"
)

// childSelector returns the labels that a composite's children must have.
func (c *controller) childSelector(parent *apiserver.Object) (labels.Selector, error) {
	if c.Spec.GenerateSelector {
		return labels.SelectorFromValidatedSet(labels.Set{controllerUIDLabel: string(parent.UID)}), nil
	}
	var selector metav1.LabelSelector
	fields, _ := parent.Field("spec", "selector").(apiserver.Fields)
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(fields, &selector); err != nil {
		return nil, err
	}
	if len(selector.MatchLabels)+len(selector.MatchExpressions) == 0 {
		return nil, errors.New("spec.selector is empty")
	}
	return metav1.LabelSelectorAsSelector(&selector)
}

func (s *Sync) observeChildren() (*objectSet, error) {
	if s.controller.Kind == webhook.Decorator {
		return s.attachments(), nil
	}
	selector, err := s.controller.childSelector(s.parent)
	if err != nil {
		return nil, err
	}
	children := &objectSet{}
	for _, resource := range s.controller.children {
		children.open(resource)
		for _, object := range s.candidates(resource, selector) {
			ours, err := s.claim(object, selector.Matches(labels.Set(object.Labels)))
			if err != nil {
				return nil, err
			}
			if ours {
				children.add(object)
			}
		}
	}
	return children, nil
}

// attachments never adopts.
func (s *Sync) attachments() *objectSet {
	attachments := &objectSet{}
	for _, resource := range s.controller.children {
		attachments.open(resource)
		for _, object := range s.m.cache.Find(resource.OwnedBy(s.parent.UID)) {
			if metav1.IsControlledBy(object, s.parent) && within(s.parent, object) &&
				object.Annotations[decoratorAnnotation] == s.controller.Metadata.Name {
				attachments.add(object)
			}
		}
	}
	return attachments
}

// candidates returns the parent's children and the orphans that it might adopt.
func (s *Sync) candidates(resource *apiserver.Resource, selector labels.Selector) []*apiserver.Object {
	candidates := slices.DeleteFunc(s.m.cache.Find(resource.OwnedBy(s.parent.UID)), func(object *apiserver.Object) bool {
		return !metav1.IsControlledBy(object, s.parent)
	})
	for _, term := range termsOf(resource, selector) {
		for _, object := range s.m.cache.Find(term) {
			if object.Controller() == nil {
				candidates = append(candidates, object)
			}
		}
	}
	return slices.DeleteFunc(candidates, func(object *apiserver.Object) bool { return !within(s.parent, object) })
}

// claim adopts an orphan that matches and releases a child that does not. It
// reports whether the object is now a child.
func (s *Sync) claim(object *apiserver.Object, matches bool) (bool, error) {
	owned := object.Controller() != nil
	if owned == matches || s.parent.Terminating() || matches && object.Terminating() {
		return owned && matches, nil
	}
	if live := s.live(); matches && (live == nil || live.Terminating()) {
		return false, errors.New("a parent that is being deleted cannot adopt")
	}
	live := s.m.options.Server.Get(object.Key())
	if live == nil || live.UID != object.UID {
		return false, nil
	}
	draft := live.Draft()
	draft.OwnerReferences = slices.DeleteFunc(draft.OwnerReferences, func(r metav1.OwnerReference) bool { return r.UID == s.parent.UID })
	if matches {
		draft.OwnerReferences = append(draft.OwnerReferences, s.parent.ControllerReference())
	}
	_, err := s.m.options.Server.Update(draft)
	return matches, err
}
