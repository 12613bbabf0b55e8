//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
)

const hostsPerIngress = 100

// measureCapacity brings the group to its size, fills the room that is left
// until a claim is refused, and checks that every earlier name is still served.
func (r *rig) measureCapacity(ctx context.Context) error {
	if r.system != systemOurs || r.size%hostsPerIngress != 0 {
		return fmt.Errorf("-capacity needs -systems %s, and sizes that are multiples of %d", systemOurs, hostsPerIngress)
	}
	count := r.size / hostsPerIngress
	ready := r.track(ctx, kube.Ingresses, "", "", func(ingress *unstructured.Unstructured) bool {
		points, _, _ := unstructured.NestedSlice(ingress.Object, "status", "loadBalancer", "ingress")
		return len(points) == hostsPerIngress
	})
	cost, err := r.time(ctx, r.bulkCap, func(ctx context.Context) error {
		for first := 0; first < r.size; first += hostsPerIngress {
			if err := r.createWide(ctx, appNamespace(first), first, hostsPerIngress, []string{"/"}); err != nil {
				return err
			}
		}
		return ready.reach(ctx, count)
	})
	if err != nil {
		return err
	}
	if err := r.record(cost.capped, 1, map[string]float64{"capacity": cost.took.Seconds(), "capacity-memory": r.peakMemory()}); err != nil ||
		cost.capped {
		return err
	}

	r.created = r.size
	r.awaitQuiet(ctx)
	if err := r.measureChange(ctx, "capacity-add", (*rig).addIngress); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, r.bulkCap)
	defer cancel()
	if err := r.overfill(ctx); err != nil {
		return err
	}
	if ready.count() != count {
		return fmt.Errorf("only %d of %d Ingresses are still served", ready.count(), count)
	}
	return r.recordFullGroup(ctx)
}

// createWide creates an Ingress with the same paths for each of several hosts, and its backend.
func (r *rig) createWide(ctx context.Context, namespace string, first, count int, paths []string) error {
	hosts := make([]string, count)
	for i := range hosts {
		hosts[i] = app(first + i)
	}
	var rules []string
	for _, path := range paths {
		rules = append(rules, fmt.Sprintf("{path: %s, pathType: Prefix, backend: {service: {name: %s, port: {number: 80}}}}", path, app(first)))
	}
	return errors.Join(
		r.plane.EnsureNamespaces(ctx, namespace),
		r.create(ctx, kube.Services, serviceManifest(namespace, app(first))),
		r.create(ctx, kube.Ingresses, fmt.Sprintf(`
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: %[1]s, namespace: %[2]s, annotations: {tailscale.com/proxy-group: %[3]s}}
spec:
  ingressClassName: tailscale
  tls: [{hosts: [%[4]s]}]
  rules: [{http: {paths: [%[5]s]}}]`,
			app(first), namespace, groupName, strings.Join(hosts, ","), strings.Join(rules, ","))))
}

// overfill adds Ingresses with long paths, fewer after each refusal, until the
// group is within a few kilobytes of its limit.
func (r *rig) overfill(ctx context.Context) error {
	for count := 32; count >= 2; r.created++ {
		namespace, name := "long-"+app(r.created), app(r.created)
		refused := r.track(ctx, kube.Ingresses, namespace, name, refusedForRoom)
		answered := r.track(ctx, kube.Ingresses, namespace, name, func(ingress *unstructured.Unstructured) bool {
			return ingressReady(ingress) || refusedForRoom(ingress)
		})
		paths := make([]string, count)
		for i := range paths {
			paths[i] = fmt.Sprintf("/%01000d", i)
		}
		if err := r.createWide(ctx, namespace, r.created, 1, paths); err != nil {
			return err
		}
		if err := answered.reach(ctx, 1); err != nil {
			return fmt.Errorf("a claim with %d long paths was neither served nor refused: %w", count, err)
		}
		if refused.count() > 0 {
			count /= 4
		}
	}
	return nil
}

func refusedForRoom(ingress *unstructured.Unstructured) bool {
	return strings.Contains(ingress.GetAnnotations()[names.AnnotationStatus], reasons.GroupFull)
}

func (r *rig) recordFullGroup(ctx context.Context) error {
	config, err := read[corev1.ConfigMap](ctx, r, "configmaps", groupName+"-ingress-config")
	if err != nil {
		return err
	}
	state, err := read[corev1.Secret](ctx, r, "secrets", replica.Name(groupName, 0))
	if err != nil {
		return err
	}
	return r.record(false, 1, map[string]float64{"capacity-config": kibibytes(config.BinaryData), "capacity-state": kibibytes(state.Data)})
}

func read[T any](ctx context.Context, r *rig, resource, name string) (*T, error) {
	object, err := r.plane.Client.Resource(corev1.SchemeGroupVersion.WithResource(resource)).
		Namespace(cluster.ProxyNamespace).Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return nil, err
	}
	return kube.Decode[T](object)
}

func kibibytes(data map[string][]byte) (total float64) {
	for _, value := range data {
		total += float64(len(value)) / 1024
	}
	return total
}
