//go:build linux

package kubelet

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"strconv"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// minimumGrace is what a container gets after a preStop hook that used up its time.
const minimumGrace = 2 * time.Second

func (w *worker) runInit(ctx context.Context, container *corev1.Container) error {
	command, err := w.command(ctx, container)
	if err != nil {
		return err
	}
	return command.Run()
}

// runMain runs the container once. Any exit is an error, for it must be restarted.
func (w *worker) runMain(ctx context.Context, container *corev1.Container) error {
	command, err := w.command(ctx, container)
	if err != nil {
		return err
	}
	if err := command.Start(); err != nil {
		return err
	}
	w.running.Store(command.Process)
	w.reportStarted(ctx, container)

	alive, exited := context.WithCancel(ctx)
	go func() {
		if w.probeStartup(alive, container) {
			w.probeReadiness(alive, container)
		} else if alive.Err() == nil {
			w.log.Print("the startup probe failed")
			_ = command.Process.Kill() // It may have just exited.
		}
	}()
	stopWaiting := context.AfterFunc(w.deleted, func() { w.terminate(alive, container, command.Process) })
	_ = command.Wait() // The state says all.
	stopWaiting()
	exited()

	w.running.Store(nil)
	w.reportExited(ctx, command.ProcessState.ExitCode())
	return errors.New(command.ProcessState.String())
}

// terminate runs the preStop hook and then signals, all within the grace period.
func (w *worker) terminate(alive context.Context, container *corev1.Container, process *os.Process) {
	if alive.Err() != nil {
		return
	}
	deadline := time.Now().Add(seconds(*w.latest.Load().DeletionGracePeriodSeconds))
	if container.Lifecycle != nil && container.Lifecycle.PreStop != nil {
		grace, cancel := context.WithDeadline(alive, deadline)
		defer cancel()
		w.log.Print("preStop begins")
		w.log.Print("preStop ended, with error ", w.preStop(grace, container))
	}
	w.log.Print("sending SIGTERM")
	_ = process.Signal(syscall.SIGTERM) // It may have just exited.
	if sleep(alive, max(time.Until(deadline), minimumGrace)) {
		w.log.Print("the grace period is over")
		_ = process.Kill()
	}
}

func (w *worker) preStop(ctx context.Context, container *corev1.Container) error {
	hook := container.Lifecycle.PreStop
	if hook.Sleep != nil {
		sleep(ctx, seconds(hook.Sleep.Seconds))
		return nil
	}
	return w.get(ctx, container, hook.HTTPGet)
}

// probeStartup reports whether the container passed its startup probe in time.
func (w *worker) probeStartup(alive context.Context, container *corev1.Container) bool {
	probe := container.StartupProbe
	if probe == nil {
		return true
	}
	for failures := int32(0); failures < probe.FailureThreshold && sleep(alive, seconds(probe.PeriodSeconds)); failures++ {
		attempt, cancel := context.WithTimeout(alive, seconds(probe.TimeoutSeconds))
		err := w.probe(attempt, container, probe)
		cancel()
		if err == nil {
			return true
		}
	}
	return false
}

func (w *worker) probeReadiness(alive context.Context, container *corev1.Container) {
	probe := container.ReadinessProbe
	if probe == nil {
		w.reportReady(alive, true)
		return
	}
	var successes, failures int32
	for wait := probe.InitialDelaySeconds; sleep(alive, seconds(wait)); wait = probe.PeriodSeconds {
		attempt, cancel := context.WithTimeout(alive, seconds(probe.TimeoutSeconds))
		if err := w.probe(attempt, container, probe); err != nil {
			successes, failures = 0, failures+1
		} else {
			successes, failures = successes+1, 0
		}
		cancel()
		if successes == probe.SuccessThreshold || failures == probe.FailureThreshold {
			w.reportReady(alive, successes > 0)
		}
	}
}

func (w *worker) probe(ctx context.Context, container *corev1.Container, probe *corev1.Probe) error {
	if probe.TCPSocket == nil {
		return w.get(ctx, container, probe.HTTPGet)
	}
	connection, err := new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(w.podIP(), portNumber(container, probe.TCPSocket.Port)))
	if err != nil {
		return err
	}
	return connection.Close()
}

func (w *worker) get(ctx context.Context, container *corev1.Container, action *corev1.HTTPGetAction) error {
	if action == nil {
		return errors.New("this kubelet knows only httpGet, and tcpSocket in probes")
	}
	address := net.JoinHostPort(w.podIP(), portNumber(container, action.Port))
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+action.Path, nil)
	if err != nil {
		return err
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusBadRequest {
		return fmt.Errorf("%s answered %s", request.URL, response.Status)
	}
	return nil
}

func portNumber(container *corev1.Container, port intstr.IntOrString) string {
	for _, declared := range container.Ports {
		if port.Type == intstr.String && declared.Name == port.StrVal {
			return strconv.Itoa(int(declared.ContainerPort))
		}
	}
	return port.String()
}

func seconds[Number int32 | int64](count Number) time.Duration {
	return time.Duration(count) * time.Second
}
