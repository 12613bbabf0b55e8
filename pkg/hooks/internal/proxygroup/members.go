package proxygroup

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/proxy/proxyconfig"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/identity"
)

// podOverdue is how long after its grace period a Pod is taken for gone. One on
// a dead Node stays until someone removes it.
const podOverdue = 2 * time.Minute

// member is a replica that the group has, should have, or has yet to clean up after.
type member struct {
	identity.Member
	// stateSecret and configSecret are nil if they were not observed.
	stateSecret, configSecret *corev1.Secret
	config                    proxyconfig.Replica
}

func (g *group) statefulSet() *appsv1.StatefulSet {
	return g.Children.StatefulSets.Get(g.namespace, g.Name)
}

// running returns how many Pods the StatefulSet is told to have.
func (g *group) running() int {
	if set := g.statefulSet(); set != nil && set.Spec.Replicas != nil {
		return int(*set.Spec.Replicas)
	}
	return 0
}

// size returns how many replicas the group should have now.
func (g *group) size() int {
	if g.DeletionTimestamp != nil {
		return 0
	}
	return min(g.Replicas(), workload.MaxReplicas)
}

func (g *group) wanted() []member { return g.members[:g.size()] }

func (g *group) observeMembers() []member {
	var members []member
	for _, proxy := range replica.Observe(g.Name, g.ordinalsInUse(), g.namespace, g.Children.Secrets, g.Related.Pods) {
		m := member{
			Member:       identity.Member{Replica: proxy, Stage: g.stageOf(proxy)},
			stateSecret:  g.Children.Secrets.Get(g.namespace, proxy.Name),
			configSecret: g.Children.Secrets.Get(g.namespace, g.ConfigSecretName(proxy.Ordinal)),
		}
		if m.configSecret != nil {
			m.config = proxyconfig.Read(g.Group, m.configSecret.Data)
			m.Key = identity.ReadKey(m.config.AuthKey, m.configSecret.Annotations)
		}
		members = append(members, m)
	}
	return members
}

// ordinalsInUse counts up to the highest ordinal of which there is any trace.
func (g *group) ordinalsInUse() int {
	count := max(g.size(), g.running())
	for _, key := range slices.Concat(slices.Collect(maps.Keys(g.Children.Secrets)), slices.Collect(maps.Keys(g.Related.Pods))) {
		if ordinal, err := strconv.Atoi(strings.TrimPrefix(key, g.namespace+"/"+g.Name+"-")); err == nil && ordinal < workload.MaxReplicas {
			count = max(count, ordinal+1)
		}
	}
	return min(count, workload.MaxReplicas)
}

func (g *group) stageOf(proxy *replica.Replica) identity.Stage {
	switch pod := proxy.Pod; {
	case proxy.Ordinal < g.size():
		return identity.Wanted
	case proxy.Ordinal < g.running(), pod != nil && pod.DeletionTimestamp == nil:
		return identity.Leaving
	case pod != nil:
		if wait := pod.DeletionTimestamp.Add(podOverdue).Sub(g.now); wait > 0 {
			g.response.ResyncWithin(wait)
			return identity.Leaving
		}
	}
	return identity.Gone
}

func (g *group) roster() identity.Group {
	roster := identity.Group{ProxyGroup: g.ProxyGroup, Tags: g.Tags(), KeepDevices: g.takingOver() && g.DeletionTimestamp == nil}
	for _, m := range g.members {
		roster.Members = append(roster.Members, m.Member)
	}
	return roster
}

func (g *group) reconcileIdentities(ctx context.Context, keeper *identity.Keeper) identity.Outcome {
	outcome := keeper.Reconcile(ctx, g.roster())
	g.status.Identities = outcome.Identities
	g.resyncBy(outcome.Due)
	return outcome
}

// present returns the members that have objects. One that is no longer wanted
// keeps its own until its Pod is gone and its device is deleted.
func (g *group) present() []member {
	return slices.DeleteFunc(slices.Clone(g.members), func(m member) bool {
		if m.Stage != identity.Gone {
			return m.Stage == identity.Leaving && m.stateSecret == nil && m.configSecret == nil
		}
		return m.stateSecret == nil ||
			!slices.ContainsFunc(g.status.Identities, func(i tailscale.Identity) bool { return i.Replica == m.Ordinal })
	})
}

func (g *group) replicas() []*replica.Replica {
	replicas := make([]*replica.Replica, len(g.members))
	for ordinal, m := range g.members {
		replicas[ordinal] = m.Replica
	}
	return replicas
}

// addReplicas adds the Secrets of each replica, and the right to use them.
func (g *group) addReplicas(keys []identity.Key, endpoints staticEndpoints, traffic traffic) {
	var ordinals []int
	for _, m := range g.present() {
		key := keys[m.Ordinal]
		config := proxyconfig.Replica{
			AuthKey:          key.Secret,
			Advertised:       traffic.advertised[m.Ordinal],
			APIServerService: traffic.apiServerService,
			StaticEndpoints:  endpoints.byReplica[m.Ordinal],
		}
		if g.takingOver() {
			config.Advertised, config.APIServerService = m.config.Advertised, m.config.APIServerService
		}
		g.add(g.StateSecret(m.Ordinal), g.ConfigSecret(m.Ordinal, proxyconfig.Files(g.Group, m.Ordinal, config), key.Annotations()))
		if g.foreign(childName{"Secret", m.Name}) == nil && g.foreign(childName{"Secret", g.ConfigSecretName(m.Ordinal)}) == nil {
			ordinals = append(ordinals, m.Ordinal)
		}
	}
	g.add(g.ServiceAccount(), g.Role(ordinals, traffic.certificates), g.RoleBinding(g.Related.Pods.Sorted()))
}
