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
	identity.Replica
	// Config is what its config Secret says now.
	Config proxyconfig.Stored
	// invalid says that the status has its device as deleted or expired.
	invalid bool
	// stateSecret and configSecret are nil if they were not observed.
	stateSecret, configSecret *corev1.Secret
}

// Wanted returns the replicas that are within the set's size.
func (s Set) Wanted() []Replica { return s.Known[:s.Size()] }

// Present returns the replicas that have objects. One that is no longer wanted
// keeps its own until its Pod is gone and its device is not among the identities.
func (s Set) Present(identities []tailscale.Identity) []Replica {
	return slices.DeleteFunc(slices.Clone(s.Known), func(r Replica) bool {
		if r.Stage != identity.Gone {
			return r.Stage == identity.Leaving && r.stateSecret == nil && r.configSecret == nil
		}
		return r.stateSecret == nil || !r.recordedIn(identities)
	})
}

// States returns what the known replicas say about themselves, by ordinal.
func (s Set) States() []*replica.Replica {
	states := make([]*replica.Replica, len(s.Known))
	for ordinal, proxy := range s.Known {
		states[ordinal] = proxy.State()
	}
	return states
}

// State returns what the replica says about itself.
func (r Replica) State() *replica.Replica { return r.Replica.Replica }

func (r Replica) recordedIn(identities []tailscale.Identity) bool {
	return slices.ContainsFunc(identities, func(i tailscale.Identity) bool { return i.Replica == r.Ordinal })
}

// scale returns how many Pods the StatefulSet is told to have.
func (s Set) scale() int {
	if running := s.Running(); running != nil && running.Spec.Replicas != nil {
		return int(*running.Spec.Replicas)
	}
	return 0
}

func (s Set) observeReplicas() []Replica {
	var replicas []Replica
	for _, state := range replica.Observe(s.Name, s.ordinalsInUse(), s.Namespace, s.Children.Secrets, s.Related.Pods) {
		r := Replica{
			Replica:      identity.Replica{Replica: state, Stage: s.stageOf(state)},
			stateSecret:  s.Children.Secrets.Get(s.Namespace, state.Name),
			configSecret: s.Children.Secrets.Get(s.Namespace, s.ConfigSecretName(state.Ordinal)),
		}
		if r.configSecret != nil {
			r.Config = proxyconfig.Read(r.configSecret.Data)
			r.Key = identity.ReadKey(r.Config.AuthKey, r.configSecret.Annotations)
		}
		if r.stateSecret != nil && r.Key.Tags == nil && r.stateSecret.Annotations[names.AnnotationDeviceTags] != "" {
			r.Key.Tags = strings.Fields(r.stateSecret.Annotations[names.AnnotationDeviceTags])
		}
		r.invalid = r.stateIn(s.Parent.Identities).Invalid()
		replicas = append(replicas, r)
	}
	return replicas
}

// ordinalsInUse counts up to the highest ordinal of which there is any trace.
func (s Set) ordinalsInUse() int {
	count := max(s.Size(), s.scale())
	for _, key := range slices.Concat(slices.Collect(maps.Keys(s.Children.Secrets)), slices.Collect(maps.Keys(s.Related.Pods))) {
		if ordinal, err := strconv.Atoi(strings.TrimPrefix(key, s.Namespace+"/"+s.Name+"-")); err == nil && ordinal < workload.MaxReplicas {
			count = max(count, ordinal+1)
		}
	}
	return min(count, workload.MaxReplicas)
}

func (s Set) stageOf(state *replica.Replica) identity.Stage {
	switch pod := state.Pod; {
	case state.Ordinal < s.Size():
		return identity.Wanted
	case state.Ordinal < s.scale(), pod != nil && (pod.DeletionTimestamp == nil || s.Now.Before(overdue(pod))):
		return identity.Leaving
	default:
		return identity.Gone
	}
}

// nextOverdue returns when the next stopping Pod is to be taken for gone, if ever.
func (s Set) nextOverdue() (due time.Time) {
	for _, r := range s.Known {
		if r.Stage == identity.Leaving && r.Pod != nil && r.Pod.DeletionTimestamp != nil && s.Now.Before(overdue(r.Pod)) {
			due = earliest(due, overdue(r.Pod))
		}
	}
	return due
}

func overdue(pod *corev1.Pod) time.Time { return pod.DeletionTimestamp.Add(podOverdue) }
