package metacontroller

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// child is an object that a hook wants. While a hook's answers repeat it byte
// for byte it stays the same *child, so comparing pointers compares contents.
type child struct {
	*apiserver.Object
	text string
}

// desiredChildren returns the children in the order of writing, which is by kind.
func (s *Sync) desiredChildren(encoded []jsontext.Value, earlier []*child) (desired []*child, err error) {
	known := make(map[string]*child, len(earlier))
	for _, object := range earlier {
		known[object.text] = object
	}
	desired = make([]*child, len(encoded))
	for i, text := range encoded {
		if desired[i] = known[string(text)]; desired[i] == nil {
			if desired[i], err = s.parseChild(text); err != nil {
				return nil, err
			}
		}
	}
	slices.SortStableFunc(desired, func(a, b *child) int {
		return cmp.Or(cmp.Compare(a.Resource.Group, b.Resource.Group), cmp.Compare(a.Resource.Kind, b.Resource.Kind))
	})
	return desired, nil
}

func (s *Sync) parseChild(text []byte) (*child, error) {
	fields, err := apiserver.ParseFields(text)
	if err != nil {
		return nil, err
	}
	apiVersion, _ := fields["apiVersion"].(string)
	kind, _ := fields["kind"].(string)
	resource := s.m.options.Server.ResourceOf(apiVersion, kind)
	if resource == nil {
		return nil, fmt.Errorf("the server has no kind %q in %q", kind, apiVersion)
	}
	object, err := apiserver.NewObject(resource, fields)
	if err != nil {
		return nil, err
	}
	object.Namespace = cmp.Or(object.Namespace, s.parent.Namespace)

	if s.controller.Kind == webhook.Decorator {
		metav1.SetMetaDataAnnotation(&object.ObjectMeta, decoratorAnnotation, s.controller.Metadata.Name)
		return &child{object, string(text)}, nil
	}
	if s.controller.Spec.GenerateSelector && !metav1.HasLabel(object.ObjectMeta, controllerUIDLabel) {
		metav1.SetMetaDataLabel(&object.ObjectMeta, controllerUIDLabel, string(s.parent.UID))
	}
	if selector, err := s.controller.childSelector(s.parent); err != nil || !selector.Matches(labels.Set(object.Labels)) {
		return nil, fmt.Errorf("the labels of %s do not match the parent's selector", object.Key())
	}
	return &child{object, string(text)}, nil
}

// manageChildren deletes first, and carries on past a child that fails.
func (s *Sync) manageChildren(desired []*child) error {
	if !s.managesChildren() {
		return nil
	}
	wanted := make(map[apiserver.Key]*child, len(desired))
	for _, object := range desired {
		wanted[object.Key()] = object
	}
	var errs []error
	for _, object := range s.observed.objects {
		if wanted[object.Key()] == nil && !object.Terminating() {
			errs = append(errs, s.deleteChild(object))
		}
	}

	for _, object := range desired {
		observed := s.observed.byKey[object.Key()]
		if wanted[object.Key()] == object && (observed == nil || !observed.Terminating() && s.controller.methods[object.Resource] != onDelete) {
			errs = append(errs, s.serverSideApply(object, observed))
		}
	}
	return errors.Join(errs...)
}

func (s *Sync) deleteChild(object *apiserver.Object) error {
	delete(s.m.applied, object.Key())
	err := s.m.options.Server.Delete(object.Key(), metav1.DeleteOptions{
		Preconditions:     &metav1.Preconditions{UID: &object.UID},
		PropagationPolicy: new(metav1.DeletePropagationBackground),
	})
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

// owned returns a draft that names the parent as its controller.
func (s *Sync) owned(object *apiserver.Object) *apiserver.Object {
	draft := object.Draft()
	if !slices.ContainsFunc(draft.OwnerReferences, func(r metav1.OwnerReference) bool { return r.UID == s.parent.UID }) {
		draft.OwnerReferences = append(draft.OwnerReferences, s.parent.ControllerReference())
	}
	return draft
}

// FieldManager is the one under which children are applied.
const FieldManager = "metacontroller"

// application is an apply that need not be repeated.
type application struct {
	desired *child
	result  *apiserver.Object
}

// covers goes by generation where there is one. As with the real Metacontroller,
// a stranger's edit of such a child's metadata therefore stays.
func (a application) covers(desired *child, observed *apiserver.Object) bool {
	return a.desired == desired && a.result.UID == observed.UID && a.result.Generation == observed.Generation &&
		(observed.Generation != 0 || a.result.ResourceVersion == observed.ResourceVersion)
}

// serverSideApply takes over any object of the child's name.
func (s *Sync) serverSideApply(desired *child, observed *apiserver.Object) error {
	key := desired.Key()
	if observed != nil && s.m.applied[key].covers(desired, observed) {
		return nil
	}
	draft := s.owned(desired.Object)
	draft.UID, draft.ResourceVersion, draft.Generation, draft.CreationTimestamp = "", "", 0, metav1.Time{}
	delete(draft.Body, "status")

	result, err := s.m.options.Server.Apply(key, FieldManager, draft.Fields())
	if err == nil {
		s.m.applied[key] = application{desired, result}
	}
	return err
}
