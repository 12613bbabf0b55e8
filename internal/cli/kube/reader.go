package kube

import (
	"cmp"
	"context"
	"io/fs"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/yaml"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// Reader gathers many objects with one check for errors. After a read has failed, all later reads
// return nothing. So call [Reader.Err] before you act on what was read, or take anything for absent.
type Reader struct {
	Ctx    context.Context
	Client dynamic.Interface
	err    error
}

// NewReader returns a Reader that has not failed.
func NewReader(ctx context.Context, client dynamic.Interface) *Reader {
	return &Reader{Ctx: ctx, Client: client}
}

// Fork returns a Reader of the same cluster, whose failures do not count for r.
func (r *Reader) Fork() *Reader { return NewReader(r.Ctx, r.Client) }

// Err returns the first failure.
func (r *Reader) Err() error { return r.err }

// TakeErr returns the first failure and forgets it, so that the Reader goes on.
func (r *Reader) TakeErr() (err error) {
	err, r.err = r.err, nil
	return err
}

// Fail records a failure, unless err is nil or there was an earlier one.
func (r *Reader) Fail(err error) { r.err = cmp.Or(r.err, err) }

// Forbidden reports whether the failure is that the user may not read something, and if so forgets it.
// Call it right after each read that is optional, so that it cannot forget the failure of another.
func (r *Reader) Forbidden() bool {
	return apierrors.IsForbidden(r.err) && r.TakeErr() != nil
}

// Serves reports whether the API server has a resource.
func (r *Reader) Serves(resource schema.GroupVersionResource) bool {
	_, err := r.Client.Resource(resource).List(r.Ctx, metav1.ListOptions{Limit: 1})
	if !apierrors.IsNotFound(err) {
		r.Fail(err)
	}
	return err == nil
}

// One is [Get] for a Reader.
func One[T any](r *Reader, resource schema.GroupVersionResource, namespace, name string) (object *T) {
	if r.err == nil {
		object, r.err = Get[T](r.Ctx, r.Client, resource, namespace, name)
	}
	return object
}

// Select is [List] for a Reader.
func Select[T any](r *Reader, resource schema.GroupVersionResource, namespace, selector string) (objects []*T) {
	if r.err == nil {
		objects, r.err = List[T](r.Ctx, r.Client, resource, namespace, selector)
	}
	return objects
}

// All returns every object of a resource.
func All[T any](r *Reader, resource schema.GroupVersionResource) []*T {
	return Select[T](r, resource, "", "")
}

// As is [Decode] for a Reader. It returns an empty object if it fails.
func As[T any](r *Reader, object *unstructured.Unstructured) *T {
	typed, err := Decode[T](object)
	r.Fail(err)
	return cmp.Or(typed, new(T))
}

// Binder returns the cluster's Binder, or nil.
func (r *Reader) Binder() *v1alpha1.Binder {
	return One[v1alpha1.Binder](r, v1alpha1.Binders, "", v1alpha1.BinderName)
}

// SecretData returns the data of a Secret, which is nil if the Secret does not exist.
func (r *Reader) SecretData(namespace, name string) map[string][]byte {
	return cmp.Or(One[corev1.Secret](r, Secrets, namespace, name), &corev1.Secret{}).Data
}

// Shipped decodes the manifests that are built into this program and match a pattern.
func Shipped[T any](r *Reader, files fs.FS, pattern string) []*T {
	paths, err := fs.Glob(files, pattern)
	r.Fail(err)
	objects := make([]*T, len(paths))
	for i, path := range paths {
		objects[i] = new(T)
		text, err := fs.ReadFile(files, path)
		r.Fail(cmp.Or(err, yaml.Unmarshal(text, objects[i])))
	}
	return objects
}
