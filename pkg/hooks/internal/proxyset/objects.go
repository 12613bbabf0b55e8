package proxyset

import (
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/proxyconfig"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/identity"
)

// Plan is what a controller wants its proxies to do.
type Plan struct {
	Identities identity.Outcome
	// Config returns a replica's config, to which its name and key are added.
	Config func(Replica) proxyconfig.Replica
	// Certificates names the TLS Secrets that the proxies may use.
	Certificates []string
	// Audiences, if set, are the only ones that may use the proxies' routes.
	Audiences []workload.Audience
	// Unready, if set, keeps a replica's first Pod from starting.
	Unready func(Replica) bool
	// Lagging, if set, reports whether a replica lacks something that its peers carry.
	Lagging func(Replica) bool
	// Stale, if set, reports whether a replica holds something in memory that only a restart replaces.
	Stale func(Replica) bool
	// WireGuardPort and BootConfig are those of [workload.Rollout].
	WireGuardPort int32
	BootConfig    string
	// ServiceMonitors says that the controller may return them.
	ServiceMonitors bool
	// Instead, if set, are the objects of a set that runs another program than a proxy.
	Instead []metav1.Object
}

// Objects returns all that it takes to run the proxies.
func (s Set) Objects(plan Plan) Part {
	if plan.Instead != nil {
		s.Mark(plan.Instead...)
		return Part{Objects: plan.Instead, Due: plan.Identities.Due}
	}
	s = s.inheritUnlessClassChooses()
	all := Part{Objects: s.secretsAndAccess(plan), Warnings: s.oldImage(plan), Due: earliest(plan.Identities.Due, s.nextServing())}
	for _, part := range []Part{s.guard(plan), s.pods(plan), s.budget(), s.metrics(plan.ServiceMonitors)} {
		all = all.DueBy(part.Due)
		all.Objects, all.Warnings = append(all.Objects, part.Objects...), append(all.Warnings, part.Warnings...)
	}
	s.Mark(all.Objects...)
	return all
}

// Writable names the Secrets that the Role that exists lets the proxies write.
func (s Set) Writable() sets.Set[string] {
	writable := sets.New[string]()
	if role := s.Children.Roles.Get(s.Namespace, s.Name); role != nil {
		for _, rule := range role.Rules {
			if slices.Contains(rule.Verbs, "patch") {
				writable.Insert(rule.ResourceNames...)
			}
		}
	}
	return writable
}

// secretsAndAccess returns the Secrets of each replica, and the right to use them.
func (s Set) secretsAndAccess(plan Plan) []metav1.Object {
	var objects []metav1.Object
	var ordinals []int
	for _, r := range s.Present(plan.Identities.Identities) {
		key, config := plan.Identities.Keys[r.Ordinal], plan.Config(r)
		config.Hostname, config.AuthKey, config.AcceptRoutes = s.Hostname(r.Ordinal), key.Secret, s.Class.Tailscale.AcceptRoutes
		config.Padding = s.padding(r)
		notes := labels.Merge(key.Annotations(), s.servingNotes(r, plan))
		objects = append(objects, s.StateSecret(r.Ordinal), s.ConfigSecret(r.Ordinal, config.Files(), notes))
		if s.Foreign("Secret", r.Name) == nil && s.Foreign("Secret", s.ConfigSecretName(r.Ordinal)) == nil {
			ordinals = append(ordinals, r.Ordinal)
		}
	}
	pods := s.Related.Pods.Sorted()
	account := WithPullSecrets(s.ServiceAccount(), s.Children.ServiceAccounts, s.PullSecrets)
	return append(objects, account, s.Role(ordinals, plan.Certificates, pods), s.RoleBinding(pods))
}

// pods returns the StatefulSet, and any headless Service.
func (s Set) pods(plan Plan) Part {
	rollout := workload.Rollout{
		Current:       s.Running(),
		Replicas:      min(s.scale(), s.Size()),
		WireGuardPort: plan.WireGuardPort,
		BootConfig:    plan.BootConfig,
	}
	mayGrow := s.Collision() == nil && (s.OnlyFrom == "" || s.Guarded())
	for mayGrow && rollout.Replicas < s.Size() && canStart(s.Known[rollout.Replicas], plan) {
		rollout.Replicas++
	}

	wanted := s.StatefulSet(rollout)
	if s.TakingOver && rollout.Current != nil {
		wanted.Spec.Template = rollout.Current.Spec.Template
	}
	part := s.pace(wanted, plan)
	part.Warnings = append(part.Warnings, s.NoteInherited(wanted)...)
	// Single sets come by the hundred, and an empty StatefulSet would cost each several more writes.
	if !s.Single || rollout.Current != nil || rollout.Replicas > 0 {
		part.Objects = append(part.Objects, wanted)
	}
	if s.Headless {
		part.Objects = append(part.Objects, s.HeadlessService())
	}
	return part
}

// canStart reports whether a new Pod would find all that it reads at boot.
// Without that it would crash, or ask for a second key.
func canStart(r Replica, plan Plan) bool {
	if plan.Unready != nil && plan.Unready(r) {
		return false
	}
	return r.stateSecret != nil && r.configSecret != nil && (r.Key.Secret != "" || r.HasIdentity())
}

func (s Set) metrics(mayMonitor bool) Part {
	if !s.Class.Metrics.Enable {
		return Part{}
	}
	part := Part{Objects: []metav1.Object{s.MetricsService()}}
	switch {
	case !s.Class.Metrics.ServiceMonitor.Enable:
	case mayMonitor:
		part.Objects = append(part.Objects, s.ServiceMonitor())
	default:
		part.Warnings = append(part.Warnings, v1alpha1.Problemf(reasons.ServiceMonitorsOff,
			"the ProxyClass asks for a ServiceMonitor, but the %s controller does not list servicemonitors; install tailsyncer with them on",
			strings.ToLower(s.Parent.GroupVersionKind().Kind)))
	}
	return part
}
