package proxyset

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/proxy/proxyconfig"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/identity"
)

// podOverdue is how long after its grace period a Pod is taken for gone. One on
// a dead Node stays until someone removes it.
const podOverdue = 2 * time.Minute

// Replica is one proxy of a set.
type Replica struct {
	identity.Member
	// Config is what its config Secret says now.
	Config proxyconfig.Stored
	// Invalid says that the status has its device as deleted or expired.
	Invalid bool
	// stateSecret and configSecret are nil if they were not observed.
	stateSecret, configSecret *corev1.Secret
}

// Replicas are some of a set's, in order.
type Replicas []Replica

func observeReplicas(spec Spec, in Inventory, now time.Time) (replicas Replicas) {
	owned := in.Children.Secrets
	for _, state := range replica.Observe(spec.Name, ordinalsInUse(spec, in), spec.Namespace, owned, in.Related.Pods) {
		r := Replica{
			Member:       identity.Member{Replica: state, Stage: stageOf(state, spec.Size(), in.scale(), now)},
			stateSecret:  owned.Get(spec.Namespace, state.Name),
			configSecret: owned.Get(spec.Namespace, spec.ConfigSecretName(state.Ordinal)),
		}
		if r.configSecret != nil {
			r.Config = proxyconfig.Read(r.configSecret.Data)
			r.Key = identity.ReadKey(r.Config.AuthKey, r.configSecret.Annotations)
		}
		if r.stateSecret != nil && r.Key.Tags == nil && r.stateSecret.Annotations[names.AnnotationDeviceTags] != "" {
			r.Key.Tags = strings.Fields(r.stateSecret.Annotations[names.AnnotationDeviceTags])
		}
		r.Invalid = r.stateIn(spec.Status.Identities).Invalid()
		replicas = append(replicas, r)
	}
	return replicas
}

// ordinalsInUse counts up to the highest ordinal of which there is any trace.
func ordinalsInUse(spec Spec, in Inventory) int {
	count, prefix := max(spec.Size(), in.scale()), spec.Namespace+"/"+spec.Name+"-"
	for _, key := range slices.Concat(slices.Collect(maps.Keys(in.Children.Secrets)), slices.Collect(maps.Keys(in.Related.Pods))) {
		if ordinal, err := strconv.Atoi(strings.TrimPrefix(key, prefix)); err == nil && ordinal < workload.MaxReplicas {
			count = max(count, ordinal+1)
		}
	}
	return min(count, workload.MaxReplicas)
}

func stageOf(state *replica.Replica, size, scale int, now time.Time) identity.Stage {
	switch pod := state.Pod; {
	case state.Ordinal < size:
		return identity.Wanted
	case state.Ordinal < scale, pod != nil && (pod.DeletionTimestamp == nil || now.Before(overdue(pod))):
		return identity.Leaving
	default:
		return identity.Gone
	}
}

func overdue(pod *corev1.Pod) time.Time { return pod.DeletionTimestamp.Add(podOverdue) }

// nextOverdue returns when the next stopping Pod is to be taken for gone, if ever.
func (rs Replicas) nextOverdue(now time.Time) (due time.Time) {
	for _, r := range rs {
		if r.Stage == identity.Leaving && r.Pod != nil && r.Pod.DeletionTimestamp != nil && now.Before(overdue(r.Pod)) {
			due = earliest(due, overdue(r.Pod))
		}
	}
	return due
}

func (r Replica) recordedIn(identities []tailscale.Identity) bool {
	return slices.ContainsFunc(identities, func(i tailscale.Identity) bool { return i.Replica == r.Ordinal })
}

// stateIn returns what some records say of the replica's device.
func (r Replica) stateIn(identities []tailscale.Identity) tailscale.DeviceState {
	if at := slices.IndexFunc(identities, func(i tailscale.Identity) bool { return i.DeviceID == r.DeviceID() }); at >= 0 {
		return identities[at].State
	}
	return ""
}

// present reports whether the replica is to have objects. One that is no longer wanted
// keeps its own until its Pod is gone and its device is not among the identities.
func (r Replica) present(identities []tailscale.Identity) bool {
	if r.Stage == identity.Gone {
		return r.stateSecret != nil && r.recordedIn(identities)
	}
	return r.Stage == identity.Wanted || r.stateSecret != nil || r.configSecret != nil
}

func (rs Replicas) present(identities []tailscale.Identity) Replicas {
	return slices.DeleteFunc(slices.Clone(rs), func(r Replica) bool { return !r.present(identities) })
}

func (rs Replicas) states() []*replica.Replica {
	states := make([]*replica.Replica, len(rs))
	for i, r := range rs {
		states[i] = r.Replica
	}
	return states
}

// withUsableKeys returns the replicas less the keys that no new Pod may start with: those that are not among the
// next keys, and those that the request's status lacks. A stale status may replace ours, and without the
// record of its key, a device that loses its state Secret could not be found again.
func (rs Replicas) withUsableKeys(next []identity.Key, logins []tailscale.Login) Replicas {
	rs = slices.Clone(rs)
	for ordinal, r := range rs {
		recorded := slices.ContainsFunc(logins, func(login tailscale.Login) bool { return login.KeyID == r.Key.ID })
		if next[ordinal].Secret != r.Key.Secret || r.Key.ID != "" && !recorded {
			rs[ordinal].Key.Secret = ""
		}
	}
	return rs
}
