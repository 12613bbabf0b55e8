//go:build linux

package kubelet

import (
	"context"
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

func (w *worker) reportStarted(ctx context.Context, container *corev1.Container) {
	w.report(ctx, func(status *corev1.ContainerStatus) {
		if status.State.Terminated != nil {
			status.RestartCount++
			status.LastTerminationState = status.State
		}
		status.Name, status.Image = container.Name, container.Image
		status.State = corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.Now()}}
	})
}

func (w *worker) reportReady(ctx context.Context, ready bool) {
	w.report(ctx, func(status *corev1.ContainerStatus) { status.Ready = ready })
}

func (w *worker) reportExited(ctx context.Context, code int) {
	w.report(ctx, func(status *corev1.ContainerStatus) {
		status.Ready = false
		status.State = corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{ExitCode: int32(code)}}
	})
}

func (w *worker) report(ctx context.Context, change func(*corev1.ContainerStatus)) {
	w.statusMutex.Lock()
	defer w.statusMutex.Unlock()
	if ctx.Err() != nil {
		return // A probe's result must not outlive its container.
	}
	wasReady := w.containerStatus.Ready
	change(&w.containerStatus)
	if w.containerStatus.Ready != wasReady || w.readyChanged.IsZero() {
		w.readyChanged = metav1.Now()
		w.log.Print("ready: ", w.containerStatus.Ready)
	}
	// The UID keeps this from landing on a successor with the same name.
	patch, err := json.Marshal(map[string]any{"metadata": metav1.ObjectMeta{UID: w.pod.UID}, "status": w.status()})
	if err == nil {
		_, err = w.Client.CoreV1().Pods(w.pod.Namespace).
			Patch(ctx, w.pod.Name, types.MergePatchType, patch, metav1.PatchOptions{}, "status")
	}
	if err != nil {
		w.log.Print("writing the status: ", err)
	}
}

func (w *worker) status() corev1.PodStatus {
	ready := corev1.ConditionFalse
	if w.containerStatus.Ready {
		ready = corev1.ConditionTrue
	}
	first, second := w.addresses()
	return corev1.PodStatus{
		Phase:             corev1.PodRunning,
		PodIP:             first,
		PodIPs:            []corev1.PodIP{{IP: first}, {IP: second}},
		Conditions:        []corev1.PodCondition{{Type: corev1.PodReady, Status: ready, LastTransitionTime: w.readyChanged}},
		ContainerStatuses: []corev1.ContainerStatus{w.containerStatus},
	}
}
