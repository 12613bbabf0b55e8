package world

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
)

// UseGroup waits for a group, and fails the test if a proxy of it ever exits.
func (w *World) UseGroup(t testing.TB, name, kind string, replicas int) Object {
	t.Helper()
	group := w.ApplyGroup(t, name, kind, replicas, "first")
	w.AwaitReplicas(t, name, replicas)
	t.Cleanup(func() { w.CheckNoRestarts(t, name) })
	return group
}

// ApplyGroup gives the group a ProxyClass of its own. A new revision rolls the Pods.
func (w *World) ApplyGroup(t testing.TB, name, kind string, replicas int, revision string) Object {
	t.Helper()
	return w.Apply(t, `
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

// Roll replaces every Pod of a group of two.
func (w *World) Roll(t testing.TB, name, kind string) {
	t.Helper()
	w.ApplyGroup(t, name, kind, 2, "second")
	Eventually(t, "every Pod is of the new revision", func() error {
		renewed := slices.DeleteFunc(w.Pods(name), func(pod *corev1.Pod) bool { return pod.Labels["revision"] != "second" })
		return Equal(len(renewed), 2)
	})
	w.AwaitReplicas(t, name, 2)
}

// AwaitReplicas waits until a group has count Pods, all ready.
func (w *World) AwaitReplicas(t testing.TB, group string, count int) {
	t.Helper()
	Eventually(t, fmt.Sprintf("%s has %d ready replicas", group, count), func() error {
		all := w.Pods(group)
		for _, pod := range all {
			statuses := lastingContainers(pod)
			if len(statuses) == 0 || slices.ContainsFunc(statuses, func(status corev1.ContainerStatus) bool { return !status.Ready }) {
				return fmt.Errorf("%s is not ready", pod.Name)
			}
		}
		return Equal(len(all), count)
	})
}

// CheckNoRestarts fails the test if a proxy of the group, or its sidecar, has exited.
func (w *World) CheckNoRestarts(t testing.TB, group string) {
	t.Helper()
	// A new proxy can serve before the kubelet has reported its start.
	Eventually(t, "the proxies of "+group+" have started", func() error {
		for _, pod := range w.Pods(group) {
			for _, status := range lastingContainers(pod) {
				if status.State.Waiting != nil && status.LastTerminationState.Terminated == nil {
					return errors.New(pod.Name + " waits: " + status.State.Waiting.Reason)
				}
			}
		}
		return nil
	})
	for _, pod := range w.Pods(group) {
		for _, status := range lastingContainers(pod) {
			if status.RestartCount > 0 || status.State.Running == nil {
				t.Errorf("the container %s of %s exited", status.Name, pod.Name)
			}
		}
	}
}

// lastingContainers returns the statuses of a Pod's containers and native sidecars.
func lastingContainers(pod *corev1.Pod) []corev1.ContainerStatus {
	statuses := slices.Clone(pod.Status.ContainerStatuses)
	for _, status := range pod.Status.InitContainerStatuses {
		isSidecar := func(c corev1.Container) bool { return c.Name == status.Name && c.RestartPolicy != nil }
		if slices.ContainsFunc(pod.Spec.InitContainers, isSidecar) {
			statuses = append(statuses, status)
		}
	}
	return statuses
}

// Pods returns the Pods of groups, sorted by name.
func (w *World) Pods(groups ...string) []*corev1.Pod {
	pods, _ := w.proxies.List(labels.Everything()) // A cache has no errors.
	pods = slices.DeleteFunc(pods, func(pod *corev1.Pod) bool { return !slices.Contains(groups, pod.Labels[names.LabelParent]) })
	slices.SortFunc(pods, func(a, b *corev1.Pod) int { return cmp.Compare(a.Name, b.Name) })
	return pods
}

// EnforcePodSecurity sets the level of the proxies' namespace.
func (w *World) EnforcePodSecurity(t testing.TB, level string) {
	t.Helper()
	patch := `{"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "` + level + `"}}}`
	_, err := w.Kube.CoreV1().Namespaces().Patch(t.Context(), cluster.ProxyNamespace, types.MergePatchType, []byte(patch),
		metav1.PatchOptions{})
	Must(t, err)
}
