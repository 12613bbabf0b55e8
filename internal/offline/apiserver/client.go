package apiserver

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
)

// Resource makes the server a [dynamic.Interface], for code that also runs against a real one.
func (s *Server) Resource(name schema.GroupVersionResource) dynamic.NamespaceableResourceInterface {
	return client{server: s, name: name, resource: s.ResourceNamed(name.GroupVersion().String(), name.Resource)}
}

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

func (c client) Get(_ context.Context, name string, _ metav1.GetOptions, _ ...string) (*unstructured.Unstructured, error) {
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
		if cmp.Or(scope.Namespace, object.Namespace) == object.Namespace && byLabel.Matches(labels.Set(object.Labels)) && matchesFields(object, byField) {
			list.Items = append(list.Items, *object.Unstructured())
		}
	}
	return list, nil
}

func (c client) Create(_ context.Context, object *unstructured.Unstructured, options metav1.CreateOptions, subresources ...string) (*unstructured.Unstructured, error) {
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
func (c client) bind(binding *unstructured.Unstructured) error {
	pod, err := c.get(binding.GetName())
	if err != nil {
		return err
	}
	node, _, _ := unstructured.NestedString(binding.Object, "target", "name")
	draft := pod.Draft()
	draft.Body = mergePatch(pod.Body, Fields{"spec": Fields{"nodeName": node}})
	c.server.replace(pod, draft)
	return nil
}

func (c client) Update(_ context.Context, object *unstructured.Unstructured, _ metav1.UpdateOptions, subresources ...string) (*unstructured.Unstructured, error) {
	draft, err := c.draft(object)
	if err != nil {
		return nil, err
	}
	return reply(c.update(draft, subresources))
}

func (c client) UpdateStatus(ctx context.Context, object *unstructured.Unstructured, options metav1.UpdateOptions) (*unstructured.Unstructured, error) {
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

func (c client) DeleteCollection(ctx context.Context, options metav1.DeleteOptions, selection metav1.ListOptions) error {
	list, err := c.List(ctx, selection)
	if err != nil {
		return err
	}
	for _, item := range list.Items {
		err = errors.Join(err, c.server.Delete(c.resource.Key(item.GetNamespace(), item.GetName()), options))
	}
	return err
}

func (c client) Watch(context.Context, metav1.ListOptions) (watch.Interface, error) {
	return nil, apierrors.NewMethodNotSupported(c.name.GroupResource(), "watch")
}

// draft copies an object through JSON, as sending it would.
func (c client) draft(object *unstructured.Unstructured) (*Object, error) {
	key, err := c.key(object.GetName())
	if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(object.Object)
	if err != nil {
		return nil, err
	}
	copied, err := ParseFields(encoded)
	if err != nil {
		return nil, err
	}
	return draftOf(key, copied)
}

func draftOf(key Key, fields Fields) (*Object, error) {
	draft, err := NewObject(key.Resource, fields)
	if err != nil {
		return nil, apierrors.NewBadRequest(err.Error())
	}
	draft.Namespace, draft.Name = key.Namespace, key.Name
	return draft, nil
}

func reply(object *Object, err error) (*unstructured.Unstructured, error) {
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
