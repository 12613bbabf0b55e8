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

func (r Replica) up() bool { return r.Ready() && r.LoggedIn() && r.FQDN() != "" && !r.invalid }

// Up counts the wanted replicas that are running and logged in.
func (s Set) Up() int {
	count := 0
	for _, r := range s.Wanted() {
		if r.up() {
			count++
		}
	}
	return count
}

// Tally is [Set.Up] in words.
func (s Set) Tally() string { return fmt.Sprintf("%d/%d replicas are ready", s.Up(), s.Size()) }

// Devices lists the devices of the Pods that exist.
func (s Set) Devices() []tailscale.Device {
	var devices []tailscale.Device
	for _, r := range s.Wanted() {
		device := r.device()
		// The API server refuses a whole status that has one hostname twice.
		listed := slices.ContainsFunc(devices, func(d tailscale.Device) bool { return d.Hostname == device.Hostname })
		if r.Live() && !r.invalid && device.Hostname != "" && !listed {
			devices = append(devices, device)
		}
	}
	return devices
}

func (r Replica) device() tailscale.Device {
	hostname, _, _ := strings.Cut(r.FQDN(), ".")
	return tailscale.Device{Hostname: hostname, TailnetIPs: r.TailnetIPs(), StaticEndpoints: r.StaticEndpoints()}
}

// StaticEndpoints returns those of the replica's config, for a status.
func (r Replica) StaticEndpoints() (endpoints []string) {
	for _, endpoint := range r.Config.StaticEndpoints {
		endpoints = append(endpoints, endpoint.String())
	}
	return endpoints
}

// Tagged reports whether the devices have the set's tags.
func (s Set) Tagged(identities identity.Outcome) Part {
	problem := identities.TagProblem
	if problem == nil && identities.Retagging {
		problem = v1alpha1.Problemf(s.Parent.Creating, "the devices are about to get the tags %s", strings.Join(s.Tags, ","))
	}
	part := Part{Conditions: []metav1.Condition{
		conditions.Unless(problem, tailscale.ConditionDevicesTagged, reasons.DevicesTagged, "the devices' tags are "+strings.Join(s.Tags, ",")),
	}}
	if identities.TagProblem != nil {
		part.Warnings = append(part.Warnings, problem)
	}
	return part
}

// Waiting says what the first replica that is not up is waiting for.
func (s Set) Waiting(identities identity.Outcome) *v1alpha1.Problem {
	for _, r := range s.Wanted() {
		state := r.stateIn(identities.Identities)
		if state.Invalid() && !r.LoginFailed() {
			return s.invalidDevice(r, state)
		}
		if !r.up() || state == tailscale.DeviceOffline {
			return v1alpha1.Problemf(s.Parent.Creating, "%s: %s %s", s.Tally(), r.Name, s.explain(r, identities))
		}
	}
	return nil
}

func (s Set) invalidDevice(r Replica, state tailscale.DeviceState) *v1alpha1.Problem {
	what := "is not in the tailnet"
	if state == tailscale.DeviceExpired {
		what = "has expired"
	}
	if s.KeepsPods {
		return v1alpha1.Problemf(reasons.RecorderDeviceGone,
			"the device of %s %s, and it has a new auth key; if it does not log in by itself, copy its recordings out and delete Pod %s/%[1]s",
			r.Name, what, s.Namespace)
	}
	return v1alpha1.Problemf(reasons.DeviceInvalid, "%s: the device of %s %s, so it restarts and logs in as a new one", s.Tally(), r.Name, what)
}

func (s Set) explain(r Replica, identities identity.Outcome) string {
	switch {
	case r.Pod == nil:
		return fmt.Sprintf("has no Pod yet; if this lasts, see the Events of this %s and of StatefulSet %s/%s", s.Parent.Noun, s.Namespace, s.Name)
	case r.Pod.DeletionTimestamp != nil:
		return "is restarting"
	case r.stateIn(identities.Identities) == tailscale.DeviceOffline:
		return "could not reach the control server, and keeps its device; it tries again when its container restarts"
	case r.LoginFailed():
		return "could not log in, and is waiting for a new auth key"
	case podTrouble(r.Pod) != "":
		return "is not running: " + podTrouble(r.Pod)
	case r.recordedIn(identities.Identities) && r.DeviceID() == "":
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
