package apiserver

import (
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"tailscale.com/util/mak"
)

// write is one creation or update while it is being admitted.
type write struct {
	// old is nil for a creation.
	draft, old *Object
	// strict refuses unknown fields, as kubectl asks by default. Otherwise they are dropped.
	strict    bool
	addresses *allocator
	faults    field.ErrorList
}

func (w *write) refuse(faults ...*field.Error) { w.faults = append(w.faults, faults...) }

// refuseValue reports what one of apimachinery's checks had to say about a value.
func (w *write) refuseValue(path *field.Path, value any, messages []string) {
	for _, message := range messages {
		w.refuse(field.Invalid(path, value, message))
	}
}

// Deny sets whether objects of a resource may be neither created nor changed, as
// under an admission policy. They can still be deleted, and their status written.
func (s *Server) Deny(resource *Resource, denied bool) { mak.Set(&s.denied, resource, denied) }

// Mutate has every write pass a function that may replace the draft's Body, as under a mutating admission policy.
func (s *Server) Mutate(mutate func(draft *Object)) { s.mutate = mutate }

func (s *Server) admit(w *write, admitBody admission) error {
	draft, old := w.draft, w.old
	if s.mutate != nil {
		s.mutate(draft)
	}
	if s.denied[draft.Resource] && (old == nil || !sameSpec(draft, old)) {
		return apierrors.NewForbidden(draft.Resource.GroupResource(), draft.Name, errors.New("a policy denies it"))
	}
	w.addresses = &s.addresses
	if admitBody != nil && (old == nil || !Equal(draft.Body, old.Body)) {
		if err := admitBody(w); err != nil {
			return apierrors.NewBadRequest(err.Error())
		}
	}
	path := field.NewPath("metadata")
	if old == nil || !sameMetadata(draft, old) {
		w.refuse(validation.ValidateObjectMeta(&draft.ObjectMeta, draft.Resource.Namespaced, draft.Resource.validName, path)...)
	}
	if old != nil && old.Terminating() {
		w.refuse(validation.ValidateNoNewFinalizers(draft.Finalizers, old.Finalizers, path.Child("finalizers"))...)
	}
	if len(w.faults) > 0 {
		return apierrors.NewInvalid(draft.Resource.GroupVersionKind().GroupKind(), draft.Name, w.faults)
	}
	return nil
}

// typed makes an admission of a function that edits a built-in type. The trip
// through the type drops nulls and empty values, as it does in the real server.
func typed[T any](admit func(w *write, object *T)) admission {
	return func(w *write) error {
		var object T
		if err := decode(w.draft.Body, &object); err != nil {
			return err
		}
		if w.strict {
			if err := runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(w.draft.Body, new(T), true); err != nil {
				return err
			}
		}
		admit(w, &object)
		w.draft.Body = Encode(&object)
		delete(w.draft.Body, "metadata")
		return nil
	}
}

// wellFormed admits whatever fits the type.
func wellFormed[T any](*write, *T) {}

// immutable refuses a change to a field that is fixed at creation.
func (w *write) immutable(value any, first string, rest ...string) {
	if w.old != nil && !Equal(value, w.old.Field(append([]string{first}, rest...)...)) {
		w.refuse(field.Forbidden(field.NewPath(first, rest...), "field is immutable"))
	}
}
