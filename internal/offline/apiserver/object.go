package apiserver

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// Key identifies an object.
type Key struct {
	Resource        *Resource
	Namespace, Name string
}

// Path is the name, after the namespace and a slash if there is one.
func (k Key) Path() string {
	if k.Namespace == "" {
		return k.Name
	}
	return k.Namespace + "/" + k.Name
}

func (k Key) String() string { return k.Resource.Kind + " " + k.Path() }

// Object is one version of an object. Once stored it never changes, so that
// versions can share their parts and each is encoded at most once.
type Object struct {
	Resource *Resource
	metav1.ObjectMeta
	// Body is everything but apiVersion, kind and metadata.
	Body Fields

	// applied is what each field manager last applied.
	applied map[string]Fields
	encoded []byte
	view    *unstructured.Unstructured
}

// InheritApplied has a draft remember what a field manager last applied to another object.
func (o *Object) InheritApplied(from *Object, manager string) {
	o.applied = map[string]Fields{manager: from.applied[manager]}
}

// NewObject reads an object from its fields. It shares their nested values, which the caller must no longer change.
func NewObject(resource *Resource, fields Fields) (*Object, error) {
	object := &Object{Resource: resource, Body: Fields{}}
	maps.Copy(object.Body, fields)
	delete(object.Body, "apiVersion")
	delete(object.Body, "kind")
	delete(object.Body, "metadata")

	var head struct {
		Metadata metav1.ObjectMeta `json:"metadata"`
	}
	if err := decode(Fields{"metadata": fields["metadata"]}, &head); err != nil {
		return nil, err
	}
	object.ObjectMeta = head.Metadata
	return object, nil
}

// Key returns the object's identity.
func (o *Object) Key() Key { return Key{o.Resource, o.Namespace, o.Name} }

// Terminating reports whether the object has been asked to go.
func (o *Object) Terminating() bool { return o.DeletionTimestamp != nil }

// HasFinalizer reports whether the object has a finalizer.
func (o *Object) HasFinalizer(name string) bool { return slices.Contains(o.Finalizers, name) }

// Controller returns the reference to the object's controller, or nil.
func (o *Object) Controller() *metav1.OwnerReference { return metav1.GetControllerOfNoCopy(o) }

// ControllerReference returns the reference that the object's children carry.
func (o *Object) ControllerReference() metav1.OwnerReference {
	return *metav1.NewControllerRef(o, o.Resource.GroupVersionKind())
}

// Draft returns a copy whose metadata and top-level fields may be changed.
func (o *Object) Draft() *Object {
	return &Object{Resource: o.Resource, ObjectMeta: *o.DeepCopy(), Body: maps.Clone(o.Body), applied: o.applied}
}

// Without returns a draft that lacks a finalizer.
func (o *Object) Without(finalizer string) *Object {
	draft := o.Draft()
	draft.Finalizers = slices.DeleteFunc(draft.Finalizers, func(name string) bool { return name == finalizer })
	return draft
}

// Field returns the value at a path in the body, or nil.
func (o *Object) Field(path ...string) any {
	value, _, _ := unstructured.NestedFieldNoCopy(o.Body, path...)
	return value
}

// setSpec sets a field of a draft's spec. It copies the spec, which the draft shares with stored objects.
func (o *Object) setSpec(name string, value any) {
	shared, _ := o.Body["spec"].(Fields)
	spec := Fields{}
	maps.Copy(spec, shared)
	spec[name], o.Body["spec"] = value, spec
}

// Fields returns the whole object. Only the top level and the metadata are the caller's to change.
func (o *Object) Fields() Fields {
	fields := make(Fields, len(o.Body)+3)
	maps.Copy(fields, o.Body)
	fields["apiVersion"], fields["kind"], fields["metadata"] = o.Resource.APIVersion(), o.Resource.Kind, Encode(&o.ObjectMeta)
	return fields
}

// Unstructured returns a copy that shares nothing with the object.
func (o *Object) Unstructured() *unstructured.Unstructured {
	copied := Object{Resource: o.Resource, ObjectMeta: o.ObjectMeta, Body: runtime.DeepCopyJSON(o.Body)}
	return &unstructured.Unstructured{Object: copied.Fields()}
}

// View is Unstructured without the copying, for a stored object and a reader that changes nothing.
func (o *Object) View() *unstructured.Unstructured {
	if o.view == nil {
		o.view = &unstructured.Unstructured{Object: o.Fields()}
	}
	return o.view
}

// JSON returns a stored object's encoding, which must not be changed.
func (o *Object) JSON() []byte {
	if o.encoded == nil {
		whole := struct {
			APIVersion string             `json:"apiVersion"`
			Kind       string             `json:"kind"`
			Metadata   *metav1.ObjectMeta `json:"metadata"`
			Body       Fields             `json:",inline"`
		}{o.Resource.APIVersion(), o.Resource.Kind, &o.ObjectMeta, o.Body}
		o.encoded, _ = json.Marshal(&whole, json.Deterministic(true), jsonv1.OmitEmptyWithLegacySemantics(true)) // It came from JSON.
	}
	return o.encoded
}

func byPath(a, b *Object) int {
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
}

// PodReady reports whether a Pod, which may be nil, is ready and staying.
func (o *Object) PodReady() bool {
	if o == nil || o.Terminating() {
		return false
	}
	conditions, _ := o.Field("status", "conditions").([]any)
	return slices.ContainsFunc(conditions, func(item any) bool {
		condition, _ := item.(Fields)
		return condition["type"] == string(corev1.PodReady) && condition["status"] == string(corev1.ConditionTrue)
	})
}

// Fields is a JSON object, with whole numbers as int64.
type Fields = map[string]any

// ParseFields reads a JSON object.
func ParseFields(encoded []byte) (parsed Fields, err error) {
	if utiljson.Unmarshal(encoded, &parsed) != nil || parsed == nil {
		return nil, apierrors.NewBadRequest("the body is not a JSON object")
	}
	return parsed, nil
}

// Equal compares two JSON values, many times faster than reflect.DeepEqual.
func Equal(a, b any) bool {
	switch a := a.(type) {
	case Fields:
		b, ok := b.(Fields)
		return ok && maps.EqualFunc(a, b, Equal)
	case []any:
		b, ok := b.([]any)
		return ok && slices.EqualFunc(a, b, Equal)
	default:
		return a == b
	}
}

// Encode turns a pointer to an API type into fields.
func Encode(typed any) Fields {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	if err != nil {
		panic(fmt.Sprintf("%T is not an API type: %v", typed, err))
	}
	return fields
}

// decode fills a typed value. Its error names the field, which the converter's
// does not, and never the value, which may be a secret.
func decode(fields Fields, typed any) error {
	if runtime.DefaultUnstructuredConverter.FromUnstructured(fields, typed) == nil {
		return nil
	}
	encoded, _ := json.Marshal(fields, json.Deterministic(true))
	mismatch, ok := errors.AsType[*json.SemanticError](json.Unmarshal(encoded, typed))
	if !ok {
		return errors.New("a field has the wrong type")
	}
	return fmt.Errorf("the value at %s has the wrong type or format, want %v", mismatch.JSONPointer, mismatch.GoType)
}
