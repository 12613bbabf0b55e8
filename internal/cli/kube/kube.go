// Package kube reads typed objects through a dynamic client, for the commands
// that run with the user's kubeconfig. The hooks never talk to the cluster.
package kube

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
)

// Get returns the named object, or nil if neither it nor its CRD exists.
func Get[T any](ctx context.Context, client dynamic.Interface, resource schema.GroupVersionResource, namespace, name string) (*T, error) {
	object, err := client.Resource(resource).Namespace(namespace).Get(ctx, name, metav1.GetOptions{})
	switch {
	case apierrors.IsNotFound(err):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("reading %s %s: %w", resource.GroupResource(), name, err)
	}
	return Decode[T](object)
}

// List returns the objects that match a label selector in a namespace, or in
// all of them if it is empty. A resource whose CRD is missing has no objects.
func List[T any](ctx context.Context, client dynamic.Interface, resource schema.GroupVersionResource, namespace, selector string) ([]*T, error) {
	items, err := ListUnstructured(ctx, client, resource, namespace, selector)
	if err != nil {
		return nil, err
	}
	objects := make([]*T, len(items))
	for i := range items {
		if objects[i], err = Decode[T](&items[i]); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

// ListUnstructured is [List] for objects of any kind.
func ListUnstructured(ctx context.Context, client dynamic.Interface, resource schema.GroupVersionResource, namespace, selector string) ([]unstructured.Unstructured, error) {
	list, err := client.Resource(resource).Namespace(namespace).List(ctx, metav1.ListOptions{LabelSelector: selector})
	switch {
	case apierrors.IsNotFound(err):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("listing %s: %w", resource.GroupResource(), err)
	}
	return list.Items, nil
}

// Decode converts an object to its type.
func Decode[T any](object *unstructured.Unstructured) (*T, error) {
	typed := new(T)
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, typed); err != nil {
		return nil, fmt.Errorf("decoding %s: %w", Describe(object.GetKind(), object), err)
	}
	return typed, nil
}

// ByName indexes objects that are cluster-scoped, or all of one namespace.
func ByName[T metav1.Object](objects []T) map[string]T {
	index := make(map[string]T, len(objects))
	for _, object := range objects {
		index[object.GetName()] = object
	}
	return index
}

// Describe names an object for people.
func Describe(kind string, object metav1.Object) string {
	if object.GetNamespace() == "" {
		return kind + " " + object.GetName()
	}
	return kind + " " + object.GetNamespace() + "/" + object.GetName()
}
