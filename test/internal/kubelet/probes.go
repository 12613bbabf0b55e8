//go:build linux

package kubelet

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net"
	"net/http"
	"strconv"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
)

// verdicts runs a probe until alive ends, and yields its result each time that a threshold is reached.
// A probe that the container lacks passes once.
func (r *runner) verdicts(alive context.Context, probe *corev1.Probe) iter.Seq[bool] {
	return func(yield func(bool) bool) {
		if probe == nil {
			yield(true)
			return
		}
		var successes, failures int32
		for wait := probe.InitialDelaySeconds; sleep(alive, seconds(wait)); wait = probe.PeriodSeconds {
			attempt, cancel := context.WithTimeout(alive, seconds(probe.TimeoutSeconds))
			if err := r.probe(attempt, r.container, probe); err != nil {
				successes, failures = 0, failures+1
			} else {
				successes, failures = successes+1, 0
			}
			cancel()
			if (successes == probe.SuccessThreshold || failures == probe.FailureThreshold) && !yield(successes > 0) {
				return
			}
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
