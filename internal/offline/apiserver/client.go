package apiserver

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	jsonpatch "github.com/evanphx/json-patch/v5"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
)

// Resource makes the server a [dynamic.Interface], for code that also runs against a real one.
func (s *Server) Resource(name schema.GroupVersionResource) dynamic.NamespaceableResourceInterface {
	return client{server: s, name: name, resource: s.ResourceNamed(name.GroupVersion().String(), name.Resource)}
}

// untyped is an object as the dynamic client has it.
type untyped = unstructured.Unstructured

type client struct {
	server *Server
	name   schema.GroupVersionResource
	// resource is nil if the server does not have it. Every call then answers NotFound.
	resource  *Resource
	namespace string
}

func (c client) Namespace(namespace string) dynamic.ResourceInterface {
	c.namespace = namespace
	return c
}

func (c client) key(name string) (Key, error) {
	if c.resource == nil {
		return Key{}, apierrors.NewNotFound(c.name.GroupResource(), name)
	}
	return c.resource.Key(c.namespace, name), nil
}

func (c client) Get(_ context.Context, name string, _ metav1.GetOptions, _ ...string) (*untyped, error) {
	return reply(c.get(name))
}

func (c client) get(name string) (*Object, error) {
	key, err := c.key(name)
	if err != nil {
		return nil, err
	}
	if object := c.server.Get(key); object != nil {
		return object, nil
	}
	return nil, notFound(key)
}

func (c client) List(_ context.Context, options metav1.ListOptions) (*unstructured.UnstructuredList, error) {
	scope, err := c.key("")
	if err != nil {
		return nil, err
	}
	byLabel, labelErr := labels.Parse(options.LabelSelector)
	byField, fieldErr := fields.ParseSelector(options.FieldSelector)
	if err := errors.Join(labelErr, fieldErr); err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}

	list := &unstructured.UnstructuredList{Object: Fields{"apiVersion": c.resource.APIVersion(), "kind": c.resource.Kind + "List"}}
	list.SetResourceVersion(strconv.Itoa(c.server.revision))
	for _, object := range c.server.Find(c.resource.Any()) {
		inScope := scope.Namespace == "" || scope.Namespace == object.Namespace
		if inScope && byLabel.Matches(labels.Set(object.Labels)) && matchesFields(object, byField) {
			list.Items = append(list.Items, *object.Unstructured())
		}
	}
	return list, nil
}

func (c client) Create(_ context.Context, object *untyped, options metav1.CreateOptions, subresources ...string) (*untyped, error) {
	if slices.Contains(subresources, "binding") {
		return object, c.bind(object)
	}
	draft, err := c.draft(object)
	if err != nil {
		return nil, err
	}
	return reply(c.server.create(&write{draft: draft, strict: options.FieldValidation == metav1.FieldValidationStrict}))
}

// bind puts a Pod on a node.
func (c client) bind(binding *untyped) error {
	pod, err := c.get(binding.GetName())
	if err != nil {
		return err
	}
	node, _, _ := unstructured.NestedString(binding.Object, "target", "name")
	draft := pod.Draft()
	draft.setSpec("nodeName", node)
	c.server.replace(pod, draft)
	return nil
}

func (c client) Update(_ context.Context, object *untyped, _ metav1.UpdateOptions, subresources ...string) (*untyped, error) {
	draft, err := c.draft(object)
	if err != nil {
		return nil, err
	}
	return reply(c.update(draft, subresources))
}

func (c client) UpdateStatus(ctx context.Context, object *untyped, options metav1.UpdateOptions) (*untyped, error) {
	return c.Update(ctx, object, options, "status")
}

func (c client) update(draft *Object, subresources []string) (*Object, error) {
	if slices.Contains(subresources, "status") {
		return c.server.UpdateStatus(draft)
	}
	return c.server.Update(draft)
}

func (c client) Delete(_ context.Context, name string, options metav1.DeleteOptions, _ ...string) error {
	key, err := c.key(name)
	if err != nil {
		return err
	}
	return c.server.Delete(key, options)
}

func (c client) DeleteCollection(context.Context, metav1.DeleteOptions, metav1.ListOptions) error {
	return apierrors.NewMethodNotSupported(c.name.GroupResource(), "deletecollection")
}

func (c client) Watch(context.Context, metav1.ListOptions) (watch.Interface, error) {
	return nil, apierrors.NewMethodNotSupported(c.name.GroupResource(), "watch")
}

// draft copies an object through JSON, as sending it would.
func (c client) draft(object *untyped) (*Object, error) {
	key, err := c.key(object.GetName())
	if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(object.Object)
	if err != nil {
		return nil, err
	}
	return parseDraft(key, encoded)
}

func parseDraft(key Key, encoded []byte) (*Object, error) {
	fields, err := ParseFields(encoded)
	if err != nil {
		return nil, err
	}
	return draftOf(key, fields)
}

func draftOf(key Key, fields Fields) (*Object, error) {
	draft, err := NewObject(key.Resource, fields)
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	draft.Namespace, draft.Name = key.Namespace, key.Name
	return draft, nil
}

func reply(object *Object, err error) (*untyped, error) {
	if err != nil {
		return nil, err
	}
	return object.Unstructured(), nil
}

func matchesFields(object *Object, selector fields.Selector) bool {
	values := fields.Set{}
	for _, requirement := range selector.Requirements() {
		values[requirement.Field], _, _ = unstructured.NestedString(object.Fields(), strings.Split(requirement.Field, ".")...)
	}
	return selector.Matches(values)
}

func (c client) Apply(
	ctx context.Context, name string, object *untyped, options metav1.ApplyOptions, subresources ...string,
) (*untyped, error) {
	encoded, err := json.Marshal(object.Object)
	if err != nil {
		return nil, err
	}
	return c.Patch(ctx, name, types.ApplyPatchType, encoded, options.ToPatchOptions(), subresources...)
}

func (c client) ApplyStatus(ctx context.Context, name string, object *untyped, options metav1.ApplyOptions) (*untyped, error) {
	return c.Apply(ctx, name, object, options, "status")
}

// Patch takes an apply or a merge patch, in JSON. A strategic merge patch replaces lists, as a plain one does.
func (c client) Patch(
	_ context.Context, name string, kind types.PatchType, patch []byte, options metav1.PatchOptions, subresources ...string,
) (*untyped, error) {
	if kind == types.ApplyPatchType {
		return reply(c.apply(name, patch, options, subresources))
	}
	old, err := c.get(name)
	if err != nil {
		return nil, err
	}
	if kind == types.JSONPatchType {
		return nil, apierrors.NewMethodNotSupported(c.name.GroupResource(), string(kind))
	}
	merged, err := jsonpatch.MergePatch(old.JSON(), patch)
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	draft, err := parseDraft(old.Key(), merged)
	if err != nil {
		return nil, err
	}
	return reply(c.update(draft, subresources))
}

func (c client) apply(name string, patch []byte, options metav1.PatchOptions, subresources []string) (*Object, error) {
	key, err := c.key(name)
	if err != nil {
		return nil, err
	}
	fields, err := ParseFields(patch)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(subresources, "status") {
		return c.server.apply(key, options.FieldManager, fields, options.FieldValidation == metav1.FieldValidationStrict)
	}
	draft, err := applied(key, c.server.Get(key), options.FieldManager+"/status", Fields{"status": fields["status"]})
	if err != nil {
		return nil, err
	}
	stored, err := c.server.UpdateStatus(draft)
	if err == nil {
		stored.applied = draft.applied
	}
	return stored, err
}
