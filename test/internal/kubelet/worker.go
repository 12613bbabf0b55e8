//go:build linux

package kubelet

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/test/internal/podnet"
)

// A real kubelet takes up to a minute to refresh a volume, and backs off from
// ten seconds between restarts.
const (
	volumeInterval = 500 * time.Millisecond
	restartDelay   = time.Second
)

// worker takes one Pod through its life.
type worker struct {
	*Kubelet
	// pod is as first seen, and latest as last seen.
	pod    *corev1.Pod
	latest atomic.Pointer[corev1.Pod]

	// deleted ends when deletion begins. abandon ends the Pod with no grace.
	deleted         context.Context
	delete, abandon context.CancelFunc

	output         *os.File
	log            *log.Logger
	sandbox        *podnet.Sandbox
	token          []byte
	volumeContents map[string]files

	// runners has the containers and the sidecars, by name.
	runners map[string]*runner

	// statusMutex also guards the status of each runner.
	statusMutex  sync.Mutex
	readyChanged metav1.Time
}

func (k *Kubelet) startWorker(ctx context.Context, pod *corev1.Pod) *worker {
	w := &worker{Kubelet: k, pod: pod, volumeContents: map[string]files{}}
	w.runners = newRunners(w)
	w.latest.Store(pod)
	ctx, w.abandon = context.WithCancel(ctx)
	w.deleted, w.delete = context.WithCancel(ctx)
	go func() {
		var err error
		if w.output, err = k.openLog(pod); err != nil {
			log.Print(err)
			return
		}
		defer w.output.Close()
		w.log = log.New(w.output, "kubelet: ", log.Ltime|log.Lmicroseconds|log.Lmsgprefix)
		if err := w.run(ctx); err != nil {
			w.log.Print(err)
		}
		<-w.deleted.Done()
		w.remove(ctx)
	}()
	return w
}

func (w *worker) observe(pod *corev1.Pod) {
	w.latest.Store(pod)
	if pod.DeletionTimestamp != nil {
		w.delete()
	}
}

// run returns once the Pod is being deleted and its containers have stopped.
func (w *worker) run(ctx context.Context) (err error) {
	w.log.Print("new Pod ", w.pod.UID)
	if err := errors.Join(checkSupported(&w.pod.Spec), w.schedule(ctx)); err != nil {
		return err
	}
	if w.sandbox, err = w.Network.NewSandbox(); err != nil {
		return err
	}
	defer w.sandbox.Close()

	w.retry("mounting volumes", func() error { return w.refreshVolumes(ctx) })
	go w.keepVolumesFresh(ctx)
	var running sync.WaitGroup
	for _, container := range w.pod.Spec.InitContainers {
		sidecar := w.runners[container.Name]
		if sidecar == nil {
			w.retry("init container "+container.Name, func() error { return w.runInit(w.deleted, &container) })
			continue
		}
		running.Go(func() { sidecar.keepRunning(ctx) })
		select {
		case <-sidecar.started:
		case <-w.deleted.Done():
		}
	}
	for _, container := range w.pod.Spec.Containers {
		running.Go(func() { w.runners[container.Name].keepRunning(ctx) })
	}
	running.Wait()
	return nil
}

func (w *worker) runInit(ctx context.Context, container *corev1.Container) error {
	command, err := w.command(ctx, container)
	if err != nil {
		return err
	}
	return command.Run()
}

// retry repeats a step until it succeeds or the Pod is deleted.
func (w *worker) retry(name string, step func() error) {
	for w.deleted.Err() == nil {
		err := step()
		if err == nil {
			return
		}
		w.log.Print(name, ": ", err)
		sleep(w.deleted, restartDelay)
	}
}

func (w *worker) schedule(ctx context.Context) error {
	if w.pod.Spec.NodeName != "" {
		return nil
	}
	return w.Client.CoreV1().Pods(w.pod.Namespace).Bind(ctx, &corev1.Binding{
		ObjectMeta: metav1.ObjectMeta{Name: w.pod.Name, UID: w.pod.UID},
		Target:     corev1.ObjectReference{Kind: "Node", Name: NodeName},
	}, metav1.CreateOptions{})
}

// remove finishes the deletion, which the API server leaves to the kubelet.
func (w *worker) remove(ctx context.Context) {
	err := w.Client.CoreV1().Pods(w.pod.Namespace).Delete(ctx, w.pod.Name, metav1.DeleteOptions{
		GracePeriodSeconds: new(int64(0)),
		Preconditions:      metav1.NewUIDPreconditions(string(w.pod.UID)),
	})
	if err != nil && ctx.Err() == nil {
		w.log.Print("removing the Pod: ", err)
	}
}

func (w *worker) path(elements ...string) string {
	return filepath.Join(w.Directory, string(w.pod.UID), filepath.Join(elements...))
}

// checkSupported refuses what would otherwise be ignored, and hide a fault.
func checkSupported(spec *corev1.PodSpec) error {
	for _, container := range slices.Concat(spec.InitContainers, spec.Containers) {
		for feature, used := range map[string]bool{
			"the host's network": spec.HostNetwork,
			"readiness gates":    len(spec.ReadinessGates) > 0,
			"postStart hooks":    container.Lifecycle != nil && container.Lifecycle.PostStart != nil,
			"envFrom":            len(container.EnvFrom) > 0,
		} {
			if used {
				return fmt.Errorf("this kubelet does not support %s", feature)
			}
		}
	}
	return nil
}

// sleep reports whether the whole duration passed.
func sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}
