//go:build linux

package kubelet

import (
	"context"
	"errors"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
)

// minimumGrace is what a container gets after a preStop hook that used up its time.
const minimumGrace = 2 * time.Second

// runner keeps one container, or one native sidecar, running.
type runner struct {
	*worker
	container *corev1.Container
	// outlives are the runners that must have ended before this one is signalled.
	outlives []*runner
	// started closes when the startup probe first passes, and ended when the container will run no more.
	started, ended chan struct{}
	startedOnce    sync.Once

	process atomic.Pointer[os.Process]
	status  corev1.ContainerStatus
}

// newRunners orders a Pod's end as Kubernetes does: the containers together, then the sidecars from last to first.
func newRunners(w *worker) map[string]*runner {
	runners := map[string]*runner{}
	var earlier []*runner
	add := func(container corev1.Container, outlives []*runner) {
		r := &runner{worker: w, container: &container, outlives: outlives, started: make(chan struct{}), ended: make(chan struct{})}
		r.status.Name, r.status.Image = container.Name, container.Image
		r.status.State.Waiting = &corev1.ContainerStateWaiting{Reason: "PodInitializing"}
		runners[container.Name], earlier = r, append(earlier, r)
	}
	for _, container := range w.pod.Spec.Containers {
		add(container, nil)
	}
	for _, container := range slices.Backward(w.pod.Spec.InitContainers) {
		if ptr.Deref(container.RestartPolicy, "") == corev1.ContainerRestartPolicyAlways {
			add(container, earlier)
		}
	}
	return runners
}

// keepRunning returns once the Pod is being deleted and the container has stopped.
func (r *runner) keepRunning(ctx context.Context) {
	defer close(r.ended)
	r.retry("container "+r.container.Name, func() error { return r.runOnce(ctx) })
}

// runOnce returns an error for any exit, because the container must be restarted.
func (r *runner) runOnce(ctx context.Context) error {
	command, err := r.command(ctx, r.container)
	if err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return err
	}
	r.process.Store(command.Process)
	r.reportStarted(ctx)

	alive, exited := context.WithCancel(ctx)
	go r.supervise(alive, command.Process)
	stopWaiting := context.AfterFunc(r.deleted, func() { r.terminate(alive, command.Process) })
	_ = command.Wait() // The state says all.
	stopWaiting()
	exited()

	r.process.Store(nil)
	r.reportExited(ctx, command.ProcessState.ExitCode())
	return errors.New(command.ProcessState.String())
}

// supervise runs the startup probe, and once that has passed the readiness and liveness probes.
func (r *runner) supervise(alive context.Context, process *os.Process) {
	kill := func(probe string) {
		// A Pod that is being deleted has its grace period, whatever its probes say.
		if alive.Err() == nil && r.deleted.Err() == nil {
			r.log.Printf("%s: the %s probe failed", r.container.Name, probe)
			_ = process.Kill() // It may have just exited.
		}
	}
	var started bool
	for started = range r.verdicts(alive, r.container.StartupProbe) {
		break
	}
	if !started {
		kill("startup")
		return
	}
	r.startedOnce.Do(func() { close(r.started) })
	go func() {
		for ready := range r.verdicts(alive, r.container.ReadinessProbe) {
			r.reportReady(alive, ready)
		}
	}()
	for live := range r.verdicts(alive, r.container.LivenessProbe) {
		if !live {
			kill("liveness")
		}
	}
}

// terminate runs the preStop hook, waits for the container's turn, and then signals, all within the grace period.
func (r *runner) terminate(alive context.Context, process *os.Process) {
	if alive.Err() != nil {
		return
	}
	name := r.container.Name
	deadline := time.Now().Add(seconds(*r.latest.Load().DeletionGracePeriodSeconds))
	grace, cancel := context.WithDeadline(alive, deadline)
	defer cancel()
	if r.container.Lifecycle != nil && r.container.Lifecycle.PreStop != nil {
		r.log.Print(name, ": preStop begins")
		r.log.Print(name, ": preStop ended, with error ", r.preStop(grace))
	}
	for _, earlier := range r.outlives {
		select {
		case <-earlier.ended:
		case <-grace.Done():
		}
	}
	r.log.Print(name, ": sending SIGTERM")
	_ = process.Signal(syscall.SIGTERM) // It may have just exited.
	if sleep(alive, max(time.Until(deadline), minimumGrace)) {
		r.log.Print(name, ": the grace period is over")
		_ = process.Kill()
	}
}

func (r *runner) preStop(ctx context.Context) error {
	hook := r.container.Lifecycle.PreStop
	if hook.Sleep != nil {
		sleep(ctx, seconds(hook.Sleep.Seconds))
		return nil
	}
	return r.get(ctx, r.container, hook.HTTPGet)
}
