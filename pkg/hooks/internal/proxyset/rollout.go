package proxyset

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
)

// pace keeps a rollout from replacing a Pod that is up while another replica does not serve.
func (s Set) pace(wanted *appsv1.StatefulSet, plan Plan) Part {
	running := s.Running()
	switch {
	case wanted.Spec.PodManagementPolicy == appsv1.ParallelPodManagement:
		return s.partition(wanted, plan)
	case running != nil && running.Status.UpdateRevision != running.Status.CurrentRevision && plan.Lagging != nil:
		// Kubernetes waits for a replica that is down, but a probe passes at login, which is before the replica serves.
		if slices.ContainsFunc(s.Wanted(), func(r Replica) bool { return s.renewed(r) && r.Pod.DeletionTimestamp == nil && !s.serves(r, plan) }) {
			workload.Hold(wanted)
		}
	}
	return Part{}
}

// partition lets Kubernetes replace the last outdated Pod that is up, if all other replicas
// serve, and no Pod before it. Each step thus takes an answer of ours, so a rollout
// stops while Metacontroller is down.
func (s Set) partition(wanted *appsv1.StatefulSet, plan Plan) Part {
	running := s.Running()
	newTemplate := workload.NoteTemplate(wanted, running)
	if !newTemplate && running.Status.ObservedGeneration < running.Generation {
		// The status may name the revision before the last.
		workload.SetPartition(wanted, workload.Partition(running))
		return Part{}
	}

	replicas, next := s.Wanted()[:*wanted.Spec.Replicas], -1
	for _, r := range replicas {
		if r.up() && (newTemplate || !s.renewed(r)) {
			next = r.Ordinal
		}
	}
	blocker := slices.IndexFunc(replicas, func(r Replica) bool { return r.Ordinal != next && !s.serves(r, plan) })
	if next < 0 || blocker < 0 {
		workload.SetPartition(wanted, max(next, 0))
		return Part{}
	}
	workload.SetPartition(wanted, next+1)
	if blocker > next || newTemplate {
		return Part{}
	}
	// A Pod below the partition is made again from the old template.
	return Part{Warnings: []*v1alpha1.Problem{v1alpha1.Problemf(reasons.RolloutHeld,
		"the rollout waits for %s to serve; if only the new Pod template can mend it, run "+
			"`kubectl delete statefulset -n %s %s --cascade=orphan`, and delete the Pod once the StatefulSet is back",
		replicas[blocker].Name, s.Namespace, s.Name)}}
}

// renewed reports whether a replica has a Pod of the running StatefulSet's latest revision.
func (s Set) renewed(r Replica) bool {
	return r.Pod != nil && r.Pod.Labels[appsv1.StatefulSetRevisionLabel] == s.Running().Status.UpdateRevision
}
