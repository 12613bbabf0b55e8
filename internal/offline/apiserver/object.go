package apiserver

import (
	"cmp"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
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

// NewObject reads an object from its fields, and keeps parts of them.
func NewObject(resource *Resource, fields Fields) (*Object, error) {
	object := &Object{Resource: resource, Body: maps.Clone(fields)}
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
