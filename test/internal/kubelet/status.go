//go:build linux

package kubelet

import (
	"context"
	"encoding/json"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

func (r *runner) reportStarted(ctx context.Context) {
	r.report(ctx, func(status *corev1.ContainerStatus) {
		if status.State.Terminated != nil {
			status.RestartCount++
			status.LastTerminationState = status.State
		}
		status.State = corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.Now()}}
	})
}

func (r *runner) reportReady(ctx context.Context, ready bool) {
	r.report(ctx, func(status *corev1.ContainerStatus) { status.Ready = ready })
}

func (r *runner) reportExited(ctx context.Context, code int) {
	r.report(ctx, func(status *corev1.ContainerStatus) {
		status.Ready = false
		status.State = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: int32(code)}}
	})
}

func (r *runner) report(ctx context.Context, change func(*corev1.ContainerStatus)) {
	r.statusMutex.Lock()
	defer r.statusMutex.Unlock()
	if ctx.Err() != nil {
		return // A probe's result must not outlive its container.
	}
	wasReady := r.podReady()
	change(&r.status)
	if r.podReady() != wasReady || r.readyChanged.IsZero() {
		r.readyChanged = metav1.Now()
		r.log.Print("ready: ", r.podReady())
	}
	// The UID keeps this from landing on a successor with the same name.
	patch, err := json.Marshal(map[string]any{"metadata": metav1.ObjectMeta{UID: r.pod.UID}, "status": r.podStatus()})
	if err == nil {
		_, err = r.Client.CoreV1().Pods(r.pod.Namespace).
			Patch(ctx, r.pod.Name, types.MergePatchType, patch, metav1.PatchOptions{}, "status")
	}
	if err != nil {
		r.log.Print("writing the status: ", err)
	}
}

func (w *worker) podReady() bool {
	for _, r := range w.runners {
		if !r.status.Ready {
			return false
		}
	}
	return true
}

func (w *worker) podStatus() corev1.PodStatus {
	ready := corev1.ConditionFalse
	if w.podReady() {
		ready = corev1.ConditionTrue
	}
	phase, containers := corev1.PodRunning, w.statuses(w.pod.Spec.Containers)
	if slices.ContainsFunc(containers, func(status corev1.ContainerStatus) bool { return status.State.Waiting != nil }) {
		phase = corev1.PodPending
	}
	first, second := w.addresses()
	return corev1.PodStatus{
		Phase:                 phase,
		PodIP:                 first,
		PodIPs:                []corev1.PodIP{{IP: first}, {IP: second}},
		Conditions:            []corev1.PodCondition{{Type: corev1.PodReady, Status: ready, LastTransitionTime: w.readyChanged}},
		InitContainerStatuses: w.statuses(w.pod.Spec.InitContainers),
		ContainerStatuses:     containers,
	}
}

// statuses leaves out the init containers that are not sidecars.
func (w *worker) statuses(containers []corev1.Container) (statuses []corev1.ContainerStatus) {
	for _, container := range containers {
		if r := w.runners[container.Name]; r != nil {
			statuses = append(statuses, r.status)
		}
	}
	return statuses
}
