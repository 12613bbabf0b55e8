//go:build traffic && linux

package traffic

import (
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
)

// The groups that tests share. A test that disturbs a group makes its own.
const (
	sharedIngress = "ingress"
	sharedEgress  = "egress"
)

// useSharedIngress starts a parallel test that has a namespace and the shared ingress group.
func useSharedIngress(t *testing.T, namespace string) {
	t.Helper()
	t.Parallel()
	useNamespace(t, namespace)
	useGroup(t, sharedIngress, "ingress", 2)
}

// useGroup waits for a group, and fails the test if a proxy of it ever exits.
func useGroup(t *testing.T, name, kind string, replicas int) object {
	t.Helper()
	group := applyGroup(t, name, kind, replicas, "first")
	awaitReplicas(t, name, replicas)
	t.Cleanup(func() { checkNoRestarts(t, name) })
	return group
}

// applyGroup gives the group a ProxyClass of its own. A new revision rolls the Pods.
func applyGroup(t *testing.T, name, kind string, replicas int, revision string) object {
	t.Helper()
	return apply(t, `
apiVersion: tailscale.com/v1alpha1
kind: ProxyClass
metadata: {name: %[1]s}
spec: {statefulSet: {pod: {labels: {revision: %[4]s}}}}
---
apiVersion: tailscale.com/v1alpha1
kind: ProxyGroup
metadata: {name: %[1]s}
spec: {type: %[2]s, replicas: %[3]d, proxyClass: %[1]s}
`, name, kind, replicas, revision)
}

// roll replaces every Pod of a group of two.
func roll(t *testing.T, name, kind string) {
	t.Helper()
	applyGroup(t, name, kind, 2, "second")
	eventually(t, "every Pod is of the new revision", func() error {
		renewed := slices.DeleteFunc(pods(name), func(pod *corev1.Pod) bool { return pod.Labels["revision"] != "second" })
		return equal(len(renewed), 2)
	})
	awaitReplicas(t, name, 2)
}

// awaitReplicas waits until a group has count Pods, all ready.
func awaitReplicas(t *testing.T, group string, count int) {
	t.Helper()
	eventually(t, fmt.Sprintf("%s has %d ready replicas", group, count), func() error {
		all := pods(group)
		for _, pod := range all {
			if len(pod.Status.ContainerStatuses) == 0 || !pod.Status.ContainerStatuses[0].Ready {
				return fmt.Errorf("%s is not ready", pod.Name)
			}
		}
		return equal(len(all), count)
	})
}

func checkNoRestarts(t *testing.T, group string) {
	t.Helper()
	for _, pod := range pods(group) {
		for _, status := range pod.Status.ContainerStatuses {
			if status.RestartCount > 0 || status.State.Running == nil {
				t.Errorf("the proxy in %s exited", pod.Name)
			}
		}
	}
}

// pods returns a group's Pods, sorted by name.
func pods(group string) []*corev1.Pod {
	return slices.DeleteFunc(node.Pods(), func(pod *corev1.Pod) bool { return pod.Labels[names.LabelParent] != group })
}
