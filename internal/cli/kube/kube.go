// Package kube is how the commands reach a cluster with the user's kubeconfig: typed reads through a dynamic
// client, and a loop that waits for the cluster. The hooks never talk to the cluster.
package kube

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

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
func List[T any](
	ctx context.Context, client dynamic.Interface, resource schema.GroupVersionResource, namespace, selector string,
) ([]*T, error) {
	list, err := client.Resource(resource).Namespace(namespace).List(ctx, metav1.ListOptions{LabelSelector: selector})
	switch {
	case apierrors.IsNotFound(err):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("listing %s: %w", resource.GroupResource(), err)
	}
	objects := make([]*T, len(list.Items))
	for i := range objects {
		if objects[i], err = Decode[T](&list.Items[i]); err != nil {
			return nil, err
		}
	}
	return objects, nil
}

// Decode converts an object to its type.
func Decode[T any](object *unstructured.Unstructured) (*T, error) {
	if same, ok := any(object).(*T); ok {
		return same, nil
	}
	typed := new(T)
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, typed); err != nil {
		return nil, fmt.Errorf("decoding %s: %w", Describe(object.GetKind(), object), err)
	}
	return typed, nil
}

// Create stores a new object, or sends it to a subresource, and returns the API server's answer.
func Create(
	ctx context.Context, client dynamic.Interface, resource schema.GroupVersionResource, object metav1.Object, subresource ...string,
) (*unstructured.Unstructured, error) {
	fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	if err != nil {
		return nil, err
	}
	objects := client.Resource(resource).Namespace(object.GetNamespace())
	return objects.Create(ctx, &unstructured.Unstructured{Object: fields}, metav1.CreateOptions{}, subresource...)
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

// Repeat pauses and then runs a round, until a round is done or fails. If a pause fails or ctx ends
// first, the error lists what the last whole round was waiting for.
func Repeat(ctx context.Context, pause func(context.Context) error, round func() (waiting []string, done bool, err error)) error {
	var lastWaiting []string
	stopped := func() error {
		lines := append([]string{"stopped before the end; it is safe to run this again"}, lastWaiting...)
		return errors.New(strings.Join(lines, "\n  waiting: "))
	}
	for pause(ctx) == nil {
		waiting, done, err := round()
		switch deadline, bounded := ctx.Deadline(); {
		case done && err == nil:
			return nil
		case ctx.Err() != nil:
			return stopped()
		case err == nil:
			lastWaiting = waiting
		case bounded && time.Until(deadline) < time.Second:
			// The client's rate limiter gives up just before the deadline, with an error of its own.
			return errors.Join(err, stopped())
		default:
			return err
		}
	}
	return stopped()
}

// Sleep waits for a duration, and fails if ctx ends first.
func Sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
	return ctx.Err()
}
