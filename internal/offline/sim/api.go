package sim

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
)

var (
	pods         = corev1.SchemeGroupVersion.WithResource("pods")
	secrets      = corev1.SchemeGroupVersion.WithResource("secrets")
	configMaps   = corev1.SchemeGroupVersion.WithResource("configmaps")
	roles        = rbacv1.SchemeGroupVersion.WithResource("roles")
	roleBindings = rbacv1.SchemeGroupVersion.WithResource("rolebindings")
)

// Resources are what a Cache has to hold.
var Resources = []schema.GroupVersionResource{pods, secrets, configMaps, roles, roleBindings}

// Cache serves reads, which may be stale. Its objects are never changed.
type Cache interface {
	// Get returns nil if there is no such object.
	Get(ctx context.Context, resource schema.GroupVersionResource, namespace, name string) (*unstructured.Unstructured, error)
	List(ctx context.Context, resource schema.GroupVersionResource, namespace string) ([]*unstructured.Unstructured, error)
}

// api is the cluster as the Sim sees it: one namespace, in types.
type api struct {
	client    dynamic.Interface
	cache     Cache
	namespace string

	// decoded and previous hold the objects read in this step and the last, so
	// that a version is decoded once however long it lasts.
	decoded, previous map[version]any
	wrote             bool
}

type version struct {
	uid             types.UID
	resourceVersion string
}

func (a *api) beginStep() {
	a.previous, a.decoded, a.wrote = a.decoded, map[version]any{}, false
}

func (a *api) resource(resource schema.GroupVersionResource) dynamic.ResourceInterface {
	return a.client.Resource(resource).Namespace(a.namespace)
}

func decode[T any](a *api, object *unstructured.Unstructured) (*T, error) {
	key := version{object.GetUID(), object.GetResourceVersion()}
	typed, known := a.decoded[key].(*T)
	if !known {
		typed, known = a.previous[key].(*T)
	}
	if !known {
		typed = new(T)
		if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, typed); err != nil {
			return nil, err
		}
	}
	a.decoded[key] = typed
	return typed, nil
}

// get returns nil if there is no such object.
func get[T any](ctx context.Context, a *api, resource schema.GroupVersionResource, name string) (*T, error) {
	object, err := a.cache.Get(ctx, resource, a.namespace, name)
	if object == nil || err != nil {
		return nil, err
	}
	return decode[T](a, object)
}

// list returns objects sorted by name.
func list[T any](ctx context.Context, a *api, resource schema.GroupVersionResource) ([]*T, error) {
	objects, err := a.cache.List(ctx, resource, a.namespace)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(objects, func(a, b *unstructured.Unstructured) int { return strings.Compare(a.GetName(), b.GetName()) })
	typed := make([]*T, len(objects))
	for i, object := range objects {
		if typed[i], err = decode[T](a, object); err != nil {
			return nil, err
		}
	}
	return typed, nil
}

// liveSecret reads past the cache, which may lack the Sim's own last write.
func (a *api) liveSecret(ctx context.Context, name string) (*corev1.Secret, error) {
	object, err := a.resource(secrets).Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return decode[corev1.Secret](a, object)
}

// patchSecret sets keys of a Secret, and deletes those whose value is nil.
func (a *api) patchSecret(ctx context.Context, name string, data map[string][]byte) error {
	patch, err := json.Marshal(map[string]map[string][]byte{"data": data})
	if err != nil {
		return err
	}
	_, err = a.resource(secrets).Patch(ctx, name, types.MergePatchType, patch, metav1.PatchOptions{FieldManager: "tailscale-container"})
	if apierrors.IsNotFound(err) {
		return missingSecret(name)
	}
	return a.written(err)
}

// written notes the outcome of a write.
func (a *api) written(err error) error {
	a.wrote = a.wrote || err == nil
	return err
}

func encode(object any) (*unstructured.Unstructured, error) {
	content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(object)
	return &unstructured.Unstructured{Object: content}, err
}
