package world

import (
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
)

// EchoImage is the image of the backends.
const EchoImage = "echo"

// UseNamespace makes a namespace with a backend called app.
func (w *World) UseNamespace(t testing.TB, namespace string) {
	t.Helper()
	Must(t, w.Plane.EnsureNamespaces(t.Context(), namespace))
	Eventually(t, "the namespace has its ServiceAccount", func() error {
		_, err := w.Kube.CoreV1().ServiceAccounts(namespace).Get(t.Context(), "default", metav1.GetOptions{})
		return err
	})
	w.Backend(t, namespace, "app")
}

// Backend runs an echo server behind a Service, both called name, and returns the Pod.
func (w *World) Backend(t testing.TB, namespace, name string) Object {
	t.Helper()
	return w.Apply(t, `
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
  containers: [{name: echo, image: %[3]s, imagePullPolicy: Never, ports: [{name: web, containerPort: 8080}]}]
`, namespace, name, EchoImage)
}

// Ingress exposes the backend app, under the namespace's name.
func (w *World) Ingress(t testing.TB, namespace, group string, annotations ...string) Object {
	t.Helper()
	return w.Apply(t, `
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {namespace: %[1]s, name: app, annotations: {tailscale.com/proxy-group: %[2]s, %[3]s}}
spec:
  ingressClassName: tailscale
  tls: [{hosts: [%[1]s]}]
  defaultBackend: {service: {name: app, port: {name: http}}}
`, namespace, group, strings.Join(annotations, ", "))
}

// LoadBalancer exposes TCP and UDP port 80 of the backend app, under the namespace's name.
func (w *World) LoadBalancer(t testing.TB, namespace, group string, annotations ...string) Object {
	t.Helper()
	return w.Apply(t, `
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
  ipFamilyPolicy: PreferDualStack
  selector: {app: app}
  ports:
    - {name: tcp, port: 80, targetPort: 8080}
    - {name: udp, port: 80, targetPort: 8080, protocol: UDP}
    - {name: other, port: 443, targetPort: 8081}
`, namespace, group, strings.Join(annotations, ", "))
}

// Egress points TCP and UDP port 80 of a Service at a target on the tailnet.
func (w *World) Egress(t testing.TB, namespace, name, group, target string) Object {
	t.Helper()
	return w.Apply(t, `
apiVersion: v1
kind: Service
metadata: {namespace: %s, name: %s, annotations: {tailscale.com/proxy-group: %s, %s}}
spec:
  type: ExternalName
  externalName: placeholder
  ports: [{name: tcp, port: 80}, {name: udp, port: 80, protocol: UDP}]
`, namespace, name, group, target)
}

// ClusterName returns a Service's name in the cluster's DNS.
func ClusterName(namespace, service string) string {
	return names.ServiceDNS(service, namespace, "cluster.local")
}
