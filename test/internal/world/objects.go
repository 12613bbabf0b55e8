package world

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
)

// Object names something in the cluster.
type Object struct {
	*unstructured.Unstructured
	plane *cluster.ControlPlane
}

// Apply applies a manifest, formatted as by Sprintf, and returns its last object.
func (w *World) Apply(t testing.TB, format string, arguments ...any) Object {
	t.Helper()
	objects, err := cluster.Decode(fmt.Appendf(nil, format, arguments...))
	Must(t, err)
	Must(t, w.Plane.ApplyObjects(t.Context(), objects...))
	return Object{objects[len(objects)-1], w.Plane}
}

// VIPService names the cluster's record of a hostname.
func (w *World) VIPService(hostname string) Object {
	service := &unstructured.Unstructured{}
	service.SetAPIVersion("tailsyncer.dev/v1alpha1")
	service.SetKind("VIPService")
	service.SetName(hostname)
	return Object{service, w.Plane}
}

// Secret reads a Secret of the proxies' namespace.
func (w *World) Secret(t testing.TB, name string) *corev1.Secret {
	t.Helper()
	secret, err := w.Kube.CoreV1().Secrets(cluster.ProxyNamespace).Get(t.Context(), name, metav1.GetOptions{})
	Must(t, err)
	return secret
}

// Certificate returns the stored certificate of a hostname.
func (w *World) Certificate(t testing.TB, hostname string) string {
	t.Helper()
	return string(w.Secret(t, w.FQDN(hostname)).Data[corev1.TLSCertKey])
}

// Read returns the object as it is now.
func (o Object) Read(ctx context.Context) (*unstructured.Unstructured, error) {
	resource, err := o.plane.ClientFor(ctx, o.Unstructured)
	if err != nil {
		return nil, err
	}
	return resource.Get(ctx, o.GetName(), metav1.GetOptions{})
}

// StartDeleting does not wait for finalizers.
func (o Object) StartDeleting(t testing.TB) {
	t.Helper()
	resource, err := o.plane.ClientFor(t.Context(), o.Unstructured)
	Must(t, err)
	Must(t, resource.Delete(t.Context(), o.GetName(), metav1.DeleteOptions{}))
}

// AwaitGone waits until the object does not exist.
func (o Object) AwaitGone(t testing.TB) {
	t.Helper()
	Eventually(t, o.GetName()+" is gone", func() error {
		_, err := o.Read(t.Context())
		return Equal(apierrors.IsNotFound(err), true)
	})
}

// Delete deletes the object and waits until it is gone.
func (o Object) Delete(t testing.TB) {
	t.Helper()
	o.StartDeleting(t)
	o.AwaitGone(t)
}

// AwaitStatus waits until the object's status, with the problems that its
// annotation lists, mentions every one of the texts.
func (o Object) AwaitStatus(t testing.TB, texts ...string) {
	t.Helper()
	Eventually(t, fmt.Sprintf("%s reports %q", o.GetName(), texts), func() error {
		live, err := o.Read(t.Context())
		if err != nil {
			return err
		}
		status := fmt.Sprint(live.Object["status"], live.GetAnnotations()[names.AnnotationStatus])
		for _, text := range texts {
			if !strings.Contains(status, text) {
				return errors.New("its status is " + status)
			}
		}
		return nil
	})
}
