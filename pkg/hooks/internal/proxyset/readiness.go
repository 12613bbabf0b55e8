package proxyset

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/conditions"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/identity"
)

func (r Replica) up() bool { return r.Ready() && r.LoggedIn() && r.FQDN() != "" && !r.Invalid }

// Up counts the replicas that are running and logged in.
func (rs Replicas) Up() int {
	count := 0
	for _, r := range rs {
		if r.up() {
			count++
		}
	}
	return count
}

// Tally is [Replicas.Up] in words.
func (rs Replicas) Tally() string { return fmt.Sprintf("%d/%d replicas are ready", rs.Up(), len(rs)) }

// Devices lists the devices of the Pods that exist.
func (rs Replicas) Devices() []tailscale.Device {
	var devices []tailscale.Device
	for _, r := range rs {
		hostname, _, _ := strings.Cut(r.FQDN(), ".")
		// The API server refuses a whole status that has one hostname twice.
		listed := slices.ContainsFunc(devices, func(d tailscale.Device) bool { return d.Hostname == hostname })
		if r.Live() && !r.Invalid && hostname != "" && !listed {
			devices = append(devices, tailscale.Device{Hostname: hostname, TailnetIPs: r.TailnetIPs(), StaticEndpoints: r.StaticEndpoints()})
		}
	}
	return devices
}

// StaticEndpoints returns those of the replica's config, for a status.
func (r Replica) StaticEndpoints() (endpoints []string) {
	for _, endpoint := range r.Config.StaticEndpoints {
		endpoints = append(endpoints, endpoint.String())
	}
	return endpoints
}

// tagged reports whether the devices have the set's tags.
func tagged(s Spec, identities identity.Outcome) Part {
	problem := identities.TagProblem
	if problem == nil && identities.Retagging {
		problem = v1alpha1.Problemf(s.Kind.Creating, "the devices are about to get the tags %s", strings.Join(s.Tags, ","))
	}
	part := Part{Conditions: []metav1.Condition{
		conditions.Unless(problem, tailscale.ConditionDevicesTagged, reasons.DevicesTagged, "the devices' tags are "+strings.Join(s.Tags, ",")),
	}}
	if identities.TagProblem != nil {
		part.Warnings = append(part.Warnings, problem)
	} else {
		part.Unfinished = problem
	}
	return part
}

// whyNotUp says what the first replica that is not up is waiting for.
func whyNotUp(s Spec, rs Replicas, identities []tailscale.Identity) *v1alpha1.Problem {
	for _, r := range rs {
		state := r.stateIn(identities)
		if state.Invalid() && !r.LoginFailed() {
			return invalidDevice(s, r, state, rs.Tally())
		}
		if !r.up() || state == tailscale.DeviceOffline {
			return v1alpha1.Problemf(s.Kind.Creating, "%s: %s %s", rs.Tally(), r.Name, explain(s, r, identities))
		}
	}
	return nil
}

func invalidDevice(s Spec, r Replica, state tailscale.DeviceState, tally string) *v1alpha1.Problem {
	what := "is not in the tailnet"
	if state == tailscale.DeviceExpired {
		what = "has expired"
	}
	if s.LocalData {
		return v1alpha1.Problemf(reasons.RecorderDeviceGone,
			"the device of %s %s, and it has a new auth key; if it does not log in by itself, copy its recordings out and delete Pod %s/%[1]s",
			r.Name, what, s.Namespace)
	}
	return v1alpha1.Problemf(reasons.DeviceInvalid, "%s: the device of %s %s, so it restarts and logs in as a new one", tally, r.Name, what)
}

func explain(s Spec, r Replica, identities []tailscale.Identity) string {
	switch {
	case r.Pod == nil:
		return fmt.Sprintf("has no Pod yet; if this lasts, see the Events of this %s and of StatefulSet %s/%s",
			s.Kind.Noun, s.Namespace, s.Name)
	case r.Pod.DeletionTimestamp != nil:
		return "is restarting"
	case r.stateIn(identities) == tailscale.DeviceOffline:
		return "could not reach the control server, and keeps its device; it tries again when its container restarts"
	case r.LoginFailed():
		return "could not log in, and is waiting for a new auth key"
	case podTrouble(r.Pod) != "":
		return "is not running: " + podTrouble(r.Pod)
	case r.recordedIn(identities) && r.DeviceID() == "":
		return "has lost its state Secret; delete its Pod, so that it logs in as a new device"
	case !r.Live() || !r.LoggedIn():
		return "has not logged in yet"
	default:
		return "has not passed its readiness probe yet"
	}
}

// podTrouble gives a reason without its message, which changes with every retry.
func podTrouble(pod *corev1.Pod) string {
	for _, condition := range pod.Status.Conditions {
		if condition.Type == corev1.PodScheduled && condition.Status == corev1.ConditionFalse {
			return condition.Reason
		}
	}
	for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if waiting := container.State.Waiting; waiting != nil {
			return waiting.Reason
		}
	}
	return ""
}
