package proxygroup

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/conditions"
)

// answer sums the group up by the first of its problems, which may all be nil.
func (g *group) answer(problems ...*v1alpha1.Problem) webhook.Response {
	for _, problem := range problems {
		if problem != nil && problem.Reason != reasons.GroupCreating && problem.Reason != reasons.GroupDeleting {
			g.board.Warn(problem)
		}
	}
	message := strings.Join(append([]string{g.tally()}, g.warnings...), "; ")
	g.board.Set(tailscale.ConditionGroupReady, cmp.Or(problems...), reasons.GroupReady, message)
	g.board.Set(v1alpha1.ConditionReady, cmp.Or(problems...), reasons.GroupReady, message)

	if g.Manages(conditions.Events) {
		g.add(g.board.Events...)
	}
	g.status.Conditions = g.board.Conditions
	g.response.Status = g.status
	return g.response
}

// warn tells of something that does not keep the group from being ready.
func (g *group) warn(problem *v1alpha1.Problem) {
	g.board.Warn(problem)
	g.warnings = append(g.warnings, problem.Message)
}

func (m member) up() bool { return m.Ready() && m.LoggedIn() && m.FQDN() != "" }

func (g *group) countUp() int {
	count := 0
	for _, m := range g.wanted() {
		if m.up() {
			count++
		}
	}
	return count
}

func (g *group) tally() string { return fmt.Sprintf("%d/%d replicas are ready", g.countUp(), g.size()) }

// reportDevices lists the devices, and says whether there is one to carry traffic.
func (g *group) reportDevices() {
	if g.stillStock() {
		// Its state Secrets are not ours to read yet.
		g.status.Devices, g.status.URL = g.Status.Devices, g.Status.URL
		if available := meta.FindStatusCondition(g.Status.Conditions, tailscale.ConditionAvailable); available != nil {
			g.board.Conditions = append(g.board.Conditions, *available)
		}
		return
	}
	for _, m := range g.wanted() {
		device := m.device()
		// The API server refuses a whole status that has one hostname twice.
		listed := slices.ContainsFunc(g.status.Devices, func(d tailscale.Device) bool { return d.Hostname == device.Hostname })
		if m.Live() && device.Hostname != "" && !listed {
			g.status.Devices = append(g.status.Devices, device)
		}
	}

	var unavailable *v1alpha1.Problem
	reason := reasons.GroupAvailable
	if up := g.countUp(); up == 0 {
		unavailable = &v1alpha1.Problem{Reason: reasons.GroupCreating, Message: g.tally()}
	} else if up < g.size() {
		reason = reasons.GroupCreating
	}
	g.board.Set(tailscale.ConditionAvailable, unavailable, reason, g.tally())
}

func (m member) device() tailscale.Device {
	hostname, _, _ := strings.Cut(m.FQDN(), ".")
	device := tailscale.Device{Hostname: hostname, TailnetIPs: m.TailnetIPs()}
	for _, endpoint := range m.config.StaticEndpoints {
		device.StaticEndpoints = append(device.StaticEndpoints, endpoint.String())
	}
	return device
}

func (g *group) reportTags(problem *v1alpha1.Problem) {
	g.board.Warn(problem)
	g.board.Set(tailscale.ConditionDevicesTagged, problem, reasons.DevicesTagged, "the devices' tags are "+strings.Join(g.Tags(), ","))
}

// checkReplicas says what the first replica that is not up is waiting for.
func (g *group) checkReplicas() *v1alpha1.Problem {
	for _, m := range g.wanted() {
		if !m.up() {
			return v1alpha1.Problemf(reasons.GroupCreating, "%s: %s %s", g.tally(), m.Name, g.explain(m))
		}
	}
	return nil
}

func (g *group) explain(m member) string {
	_, asking := m.ReissueRequest()
	recorded := slices.ContainsFunc(g.status.Identities, func(i tailscale.Identity) bool { return i.Replica == m.Ordinal })
	switch {
	case m.Pod == nil:
		return fmt.Sprintf("has no Pod yet; if this lasts, see the Events of this group and of StatefulSet %s/%s", g.namespace, g.Name)
	case m.Pod.DeletionTimestamp != nil:
		return "is restarting"
	case asking:
		return "could not log in, and is waiting for a new auth key"
	case podTrouble(m.Pod) != "":
		return "is not running: " + podTrouble(m.Pod)
	case recorded && m.DeviceID() == "":
		return "has lost its state Secret; delete its Pod, so that it logs in as a new device"
	case !m.Live() || !m.LoggedIn():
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
