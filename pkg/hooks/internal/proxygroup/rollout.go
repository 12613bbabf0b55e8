package proxygroup

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/proxyconfig"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
)

// addWorkload adds the StatefulSet and its disruption budget.
func (g *group) addWorkload(endpoints staticEndpoints, traffic traffic, mayGrow bool) {
	rollout := workload.Rollout{
		Current:       g.statefulSet(),
		Replicas:      min(g.running(), g.size()),
		Hold:          g.catchingUp(traffic),
		WireGuardPort: endpoints.wireGuardPort,
		BootConfig:    proxyconfig.BootDigest(g.Group, endpoints.addresses),
	}
	for mayGrow && rollout.Replicas < g.size() && g.canStart(g.members[rollout.Replicas], endpoints) {
		rollout.Replicas++
	}

	set := g.StatefulSet(rollout)
	if g.takingOver() && rollout.Current != nil {
		set.Spec.Template = rollout.Current.Spec.Template
	}
	g.add(set)
	if !g.hasOtherBudget() {
		g.add(g.DisruptionBudget())
	}
}

// canStart reports whether a new Pod would find all that it reads at boot.
// Without that it would crash, or ask for a second key.
func (g *group) canStart(m member, endpoints staticEndpoints) bool {
	if g.Is(tailscale.TypeKubeAPIServer) &&
		(endpoints.pending[m.Ordinal] || !slices.Equal(m.config.StaticEndpoints, endpoints.byReplica[m.Ordinal])) {
		return false
	}
	return m.stateSecret != nil && m.configSecret != nil && (m.Key.Secret != "" || m.LoggedIn())
}

// catchingUp reports whether a rollout has made a Pod that does not yet carry
// what the others do. Its probe passes as soon as it logs in, which can be a
// minute or two before that.
func (g *group) catchingUp(traffic traffic) bool {
	set := g.statefulSet()
	if set == nil || set.Status.UpdateRevision == set.Status.CurrentRevision {
		return false
	}
	return slices.ContainsFunc(g.wanted(), func(m member) bool {
		fresh := m.Pod != nil && m.Pod.DeletionTimestamp == nil &&
			m.Pod.Labels[appsv1.StatefulSetRevisionLabel] == set.Status.UpdateRevision
		return fresh && traffic.lagging(m.Replica, g.replicas())
	})
}

// hasOtherBudget reports whether the user has a disruption budget in the way of
// ours. A Pod that has two cannot be evicted at all.
func (g *group) hasOtherBudget() bool {
	for _, budget := range g.Related.DisruptionBudgets {
		if budget.Labels[names.LabelControllerUID] == string(g.UID) {
			continue
		}
		selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector)
		if budget.Name == g.Name || (err == nil && selector.Matches(labels.Set(g.PodLabels()))) {
			return true
		}
	}
	return false
}

func (g *group) addMetrics() {
	if !g.Class.Metrics.Enable {
		return
	}
	g.add(g.MetricsService())
	switch {
	case !g.Class.Metrics.ServiceMonitor.Enable:
	case g.Manages(workload.ServiceMonitors):
		g.add(g.ServiceMonitor())
	default:
		g.warn(v1alpha1.Problemf(reasons.ServiceMonitorsOff,
			"the ProxyClass asks for a ServiceMonitor, but the proxygroup controller does not list servicemonitors; install tailsyncer with them on"))
	}
}
