//go:build traffic && linux

package traffic

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
)

const (
	// patience covers a rollout on a busy machine. Each proxy takes half a minute to leave.
	patience = 5 * time.Minute
	// pollInterval is long, because thirty tests poll at once.
	pollInterval = time.Second
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eventually(t *testing.T, what string, check func() error) {
	t.Helper()
	deadline := time.Now().Add(patience)
	for err := check(); err != nil; err = check() {
		if time.Now().After(deadline) {
			t.Fatalf("waiting until %s: %v", what, err)
		}
		time.Sleep(pollInterval)
	}
}

// consistently checks for long enough that the controllers would have acted.
func consistently(t *testing.T, what string, check func() error) {
	t.Helper()
	for range 5 {
		if err := check(); err != nil {
			t.Fatalf("checking that %s: %v", what, err)
		}
		time.Sleep(pollInterval)
	}
}

func equal[T comparable](got, want T) error {
	if got != want {
		return fmt.Errorf("got %+v, want %+v", got, want)
	}
	return nil
}

// object is something that a test has applied.
type object struct{ *unstructured.Unstructured }

// apply applies a manifest, formatted as by Sprintf, and returns its last object.
func apply(t *testing.T, format string, arguments ...any) object {
	t.Helper()
	objects, err := cluster.Decode(fmt.Appendf(nil, format, arguments...))
	must(t, err)
	must(t, stack.ApplyObjects(t.Context(), objects...))
	return object{objects[len(objects)-1]}
}

func (o object) read(ctx context.Context) (*unstructured.Unstructured, error) {
	resource, err := stack.ClientFor(ctx, o.Unstructured)
	if err != nil {
		return nil, err
	}
	return resource.Get(ctx, o.GetName(), metav1.GetOptions{})
}

func (o object) startDeleting(t *testing.T) {
	t.Helper()
	resource, err := stack.ClientFor(t.Context(), o.Unstructured)
	must(t, err)
	must(t, resource.Delete(t.Context(), o.GetName(), metav1.DeleteOptions{}))
}

func (o object) awaitGone(t *testing.T) {
	t.Helper()
	eventually(t, o.GetName()+" is gone", func() error {
		_, err := o.read(t.Context())
		return equal(apierrors.IsNotFound(err), true)
	})
}

func (o object) delete(t *testing.T) {
	t.Helper()
	o.startDeleting(t)
	o.awaitGone(t)
}

// awaitStatus waits until the object's status, with the problems that its
// annotation lists, mentions every one of the texts.
func (o object) awaitStatus(t *testing.T, texts ...string) {
	t.Helper()
	eventually(t, fmt.Sprintf("%s reports %q", o.GetName(), texts), func() error {
		live, err := o.read(t.Context())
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

// useNamespace makes a namespace with a backend called app.
func useNamespace(t *testing.T, namespace string) {
	t.Helper()
	must(t, stack.EnsureNamespaces(t.Context(), namespace))
	eventually(t, "the namespace has its ServiceAccount", func() error {
		_, err := kube.CoreV1().ServiceAccounts(namespace).Get(t.Context(), "default", metav1.GetOptions{})
		return err
	})
	backend(t, namespace, "app")
}

// backend runs an echo server behind a Service, both called name, and returns the Pod.
func backend(t *testing.T, namespace, name string) object {
	t.Helper()
	return apply(t, `
apiVersion: v1
kind: Service
metadata: {namespace: %[1]s, name: %[2]s}
spec:
  selector: {app: %[2]s}
  ports: [{name: http, port: 80, targetPort: 8080}]
---
apiVersion: v1
kind: Pod
metadata: {namespace: %[1]s, name: %[2]s, labels: {app: %[2]s}}
spec:
  containers: [{name: echo, image: echo, ports: [{name: web, containerPort: 8080}]}]
`, namespace, name)
}

// ingress exposes the backend app, under the namespace's name.
func ingress(t *testing.T, namespace, group string, annotations ...string) object {
	t.Helper()
	return apply(t, `
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {namespace: %[1]s, name: app, annotations: {tailscale.com/proxy-group: %[2]s, %[3]s}}
spec:
  ingressClassName: tailscale
  tls: [{hosts: [%[1]s]}]
  defaultBackend: {service: {name: app, port: {name: http}}}
`, namespace, group, strings.Join(annotations, ", "))
}

// loadBalancer exposes TCP and UDP port 80 of the backend app, under the namespace's name.
func loadBalancer(t *testing.T, namespace, group string, annotations ...string) object {
	t.Helper()
	return apply(t, `
apiVersion: v1
kind: Service
metadata:
  namespace: %[1]s
  name: exposed
  annotations: {tailscale.com/proxy-group: %[2]s, tailscale.com/hostname: %[1]s, %[3]s}
spec:
  type: LoadBalancer
  loadBalancerClass: tailscale
  allocateLoadBalancerNodePorts: false
  ipFamilyPolicy: RequireDualStack
  selector: {app: app}
  ports:
    - {name: tcp, port: 80, targetPort: 8080}
    - {name: udp, port: 80, targetPort: 8080, protocol: UDP}
    - {name: other, port: 443, targetPort: 8081}
`, namespace, group, strings.Join(annotations, ", "))
}

func secret(t *testing.T, name string) *corev1.Secret {
	t.Helper()
	secret, err := kube.CoreV1().Secrets(cluster.ProxyNamespace).Get(t.Context(), name, metav1.GetOptions{})
	must(t, err)
	return secret
}

func vipService(hostname string) object {
	service := &unstructured.Unstructured{}
	service.SetAPIVersion("tailsyncer.dev/v1alpha1")
	service.SetKind("VIPService")
	service.SetName(hostname)
	return object{service}
}
