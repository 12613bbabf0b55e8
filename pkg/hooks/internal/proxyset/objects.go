package proxyset

import (
	"cmp"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/proxyconfig"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
)

// Plan is what a controller wants its proxies to do.
type Plan struct {
	// Part has the kind's own children, conditions and warnings. Its problem is told once every replica is up.
	Part
	// Config returns a replica's config, to which the runner adds its name, key, login server and endpoints.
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
	// BootConfig is that of [workload.Rollout].
	BootConfig string
	// Instead, if set, are the objects of a set that runs another program than a proxy.
	Instead []metav1.Object
}

// proxyObjects returns all that it takes to run the proxies.
func proxyObjects(set Prepared, plan Plan, replicas []progress) Part {
	var inherited Inheritance
	// The stock operator followed a class's image too, so there is then nothing to inherit.
	if container := set.Class.StatefulSet.Pod.TailscaleContainer; container == nil || container.Image == "" {
		_, madeByUs := workload.AppliedClass(set.Running())
		inherited = Inherit(set.Set, !madeByUs)
	}
	set.Image = cmp.Or(inherited.Image, set.Image)
	return Join(
		Part{Warnings: set.ImageWarnings(set.Wanted().states())},
		secretsAndAccess(set, plan, replicas),
		guard(set, plan.Audiences),
		statefulSet(set, plan, replicas[:set.Size()], inherited),
		budget(set.Set),
		metrics(set.Spec, set.manages(workload.ServiceMonitors)),
	)
}

// secretsAndAccess returns the Secrets of each replica, and the right to use them.
func secretsAndAccess(set Prepared, plan Plan, replicas []progress) Part {
	part := Part{Due: nextServing(set.Wanted(), set.Now)}
	var ordinals []int
	for _, r := range replicas {
		if !r.present(set.Identities.Identities) {
			continue
		}
		notes := labels.Merge(set.Identities.Keys[r.Ordinal].Annotations(), servingNotes(r, set.Wanted(), set.Now))
		config := set.ConfigSecret(r.Ordinal, configOf(set, r, plan.Config(r.Replica)).Files(), notes)
		part.Objects = append(part.Objects, set.StateSecret(r.Ordinal), config)
		if set.Foreign("Secret", r.Name) == nil && set.Foreign("Secret", config.Name) == nil {
			ordinals = append(ordinals, r.Ordinal)
		}
	}
	running := set.Related.Pods.Sorted()
	account := WithPullSecrets(set.ServiceAccount(), set.Children.ServiceAccounts, set.PullSecrets)
	part.Objects = append(part.Objects, account, set.Role(ordinals, plan.Certificates, running), set.RoleBinding(running))
	return part
}

// configOf completes the config that a kind has planned for a replica.
func configOf(set Prepared, r progress, config proxyconfig.Replica) proxyconfig.Replica {
	config.Hostname, config.AuthKey = set.Hostname(r.Ordinal), set.Identities.Keys[r.Ordinal].Secret
	config.LoginServer, config.RelayPort = set.Tailnet.LoginServer, set.RelayPort
	config.AcceptRoutes, config.Padding = set.Class.Tailscale.AcceptRoutes, padding(r, set.Now)
	if set.Class.StaticEndpoints != nil {
		config.StaticEndpoints = set.Endpoints.ByReplica[r.Ordinal]
	}
	return config
}

// statefulSet returns the StatefulSet, and any headless Service.
func statefulSet(set Prepared, plan Plan, replicas []progress, inherited Inheritance) Part {
	rollout := workload.Rollout{
		Current:       set.Running(),
		Replicas:      min(set.scale(), set.Size()),
		WireGuardPort: set.Endpoints.wireGuardPort,
		BootConfig:    plan.BootConfig,
	}
	if !set.collides && (set.OnlyFrom == "" || set.Guarded()) {
		rollout.Replicas = set.Startable(plan.Unready)
	}
	wanted := set.StatefulSet(rollout)
	if set.TakingOver && rollout.Current != nil {
		wanted.Spec.Template = rollout.Current.Spec.Template
	}

	part := Part{Warnings: pace(wanted, rollout.Current, replicas, plan.Lagging != nil)}
	part.Warnings = append(part.Warnings, inherited.Note(wanted)...)
	// Single sets come by the hundred, and an empty StatefulSet would cost each several more writes.
	if !set.Single || rollout.Current != nil || rollout.Replicas > 0 {
		part.Objects = append(part.Objects, wanted)
	}
	if set.Standalone {
		part.Objects = append(part.Objects, set.HeadlessService())
	}
	return part
}

// Startable counts the Pods that run already, and after them those that would find their Secrets and a way to
// log in. Any other would crash, or ask for a second key. unready, which may be nil, holds further ones back.
func (p Prepared) Startable(unready func(Replica) bool) int {
	count := min(p.scale(), p.Size())
	for _, r := range p.Wanted()[count:] {
		if r.stateSecret == nil || r.configSecret == nil || r.Key.Secret == "" && !r.HasIdentity() || unready != nil && unready(r) {
			break
		}
		count++
	}
	return count
}

func metrics(s Spec, mayMonitor bool) Part {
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

// Guarded reports whether the set's NetworkPolicy exists.
func (s Set) Guarded() bool {
	return s.Children.NetworkPolicies.Get(s.Namespace, s.NetworkPolicyName()) != nil
}

// guard returns the NetworkPolicy of a set that has a private route.
//
// Policies add up. Beside one of the administrator's, ours could only admit more,
// so ours then admits nobody. It still exists, in case the other is deleted.
func guard(s Prepared, ofRoutes []workload.Audience) Part {
	var audiences []workload.Audience
	switch {
	case s.OnlyFrom != "":
		audiences = []workload.Audience{{Namespace: s.OnlyFrom}}
	case ofRoutes != nil:
		audiences = append([]workload.Audience{{Ports: s.OwnPorts(s.Endpoints.wireGuardPort)}}, ofRoutes...)
	default:
		return Part{}
	}

	var part Part
	admitted := audiences
	for _, other := range s.Related.NetworkPolicies.Sorted() {
		if other.Name == s.NetworkPolicyName() || !s.IsolatedBy(other) {
			continue
		}
		admitted = nil
		isWidened := func(audience workload.Audience) bool {
			return slices.ContainsFunc(other.Spec.Ingress, audience.WidenedBy)
		}
		if i := slices.IndexFunc(audiences, isWidened); i >= 0 {
			part.Warnings = append(part.Warnings, v1alpha1.Problemf(reasons.RouteNotPrivate,
				"NetworkPolicy %s/%s admits other namespaces to an egress route that is only for namespace %s; narrow its spec.ingress, or delete it",
				s.Namespace, other.Name, audiences[i].Namespace))
		}
	}
	part.Objects = []metav1.Object{s.NetworkPolicy(admitted)}
	return part
}
