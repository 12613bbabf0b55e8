//go:build linux

package main

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
)

const (
	groupName     = "bench"
	groupManifest = "apiVersion: tailscale.com/v1alpha1\nkind: ProxyGroup\nmetadata: {name: bench}\nspec: {type: ingress, replicas: 2}"

	// perNamespace stays below the default cap on a namespace's claims.
	perNamespace = 1000
	// writers is how many objects are created at once.
	writers = 4
)

// app is the name of the i-th Ingress or Service, and its hostname.
func app(i int) string { return fmt.Sprintf("app-%d", i) }

func appNamespace(i int) string { return fmt.Sprintf("apps-%d", i/perNamespace) }

func ingressManifest(i int) string {
	return fmt.Sprintf(`
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: %[1]s, namespace: %[2]s, annotations: {tailscale.com/proxy-group: bench}}
spec:
  ingressClassName: tailscale
  tls: [{hosts: [%[1]s]}]
  defaultBackend: {service: {name: %[1]s, port: {number: 80}}}`, app(i), appNamespace(i))
}

func serviceManifest(namespace, name string) string {
	return fmt.Sprintf(`
apiVersion: v1
kind: Service
metadata: {name: %s, namespace: %s}
spec: {ports: [{name: http, port: 80}]}`, name, namespace)
}

func loadBalancerManifest(i int) string {
	return fmt.Sprintf(`
apiVersion: v1
kind: Service
metadata: {name: %[1]s, namespace: %[2]s, annotations: {tailscale.com/proxy-group: bench, tailscale.com/hostname: %[1]s}}
spec:
  type: LoadBalancer
  loadBalancerClass: tailscale
  allocateLoadBalancerNodePorts: false
  ports: [{name: http, port: 80}]`, app(i), appNamespace(i))
}

func sliceManifest(namespace, service string) string {
	return fmt.Sprintf(`
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: %[1]s, namespace: %[2]s, labels: {kubernetes.io/service-name: %[1]s}}
addressType: IPv4
ports: [{name: http, port: 80}]
endpoints: [{addresses: [10.244.0.1], conditions: {ready: true}}]`, service, namespace)
}

func (r *rig) create(ctx context.Context, resource schema.GroupVersionResource, manifest string) error {
	objects, err := cluster.Decode([]byte(manifest))
	if err != nil {
		return err
	}
	_, err = r.plane.Client.Resource(resource).Namespace(objects[0].GetNamespace()).Create(ctx, objects[0], metav1.CreateOptions{})
	return err
}

func (r *rig) createAll(ctx context.Context, resource schema.GroupVersionResource, count int, manifest func(int) string) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(writers)
	for i := range count {
		group.Go(func() error { return r.create(ctx, resource, manifest(i)) })
	}
	return group.Wait()
}

func (r *rig) createNamespaces(ctx context.Context) error {
	for i := 0; i < r.size; i += perNamespace {
		if err := r.plane.EnsureNamespaces(ctx, appNamespace(i)); err != nil {
			return err
		}
	}
	return nil
}
