package proxyset

import (
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/unapplied"
)

// outdatedRevision is a revision that no StatefulSet has.
const outdatedRevision = "device-invalid"

// pace keeps a rollout from replacing a Pod that is up while another replica does not serve. It changes
// the wanted StatefulSet, and returns warnings. mayLag says that a replica can be up and yet not serve.
func pace(wanted, running *appsv1.StatefulSet, replicas []progress, mayLag bool) []*v1alpha1.Problem {
	switch {
	case wanted.Spec.PodManagementPolicy == appsv1.ParallelPodManagement:
		return partition(wanted, running, replicas[:*wanted.Spec.Replicas])
	case running != nil && running.Status.UpdateRevision != running.Status.CurrentRevision && mayLag:
		// Kubernetes waits for a replica that is down, but a probe passes at login, which is before the replica serves.
		if slices.ContainsFunc(replicas, func(r progress) bool { return r.renewed(running) && r.Pod.DeletionTimestamp == nil && !r.serves }) {
			workload.Hold(wanted)
		}
	}
	return nil
}

// partition lets Kubernetes replace the last outdated Pod that is up, if all other replicas
// serve, and no Pod before it. Each step thus takes an answer of ours, so a rollout
// stops while Metacontroller is down.
func partition(wanted, running *appsv1.StatefulSet, replicas []progress) []*v1alpha1.Problem {
	newTemplate := workload.NoteTemplate(wanted, running)
	if !newTemplate && running.Status.ObservedGeneration < running.Generation {
		// The status may name the revision before the last.
		workload.SetPartition(wanted, workload.Partition(running))
		return nil
	}

	next := -1
	for _, r := range replicas {
		if r.up() && (newTemplate || !r.renewed(running)) {
			next = r.Ordinal
		}
	}
	blocker := slices.IndexFunc(replicas, func(r progress) bool { return r.Ordinal != next && !r.serves })
	if next < 0 || blocker < 0 {
		workload.SetPartition(wanted, max(next, 0))
		return nil
	}
	workload.SetPartition(wanted, next+1)
	if blocker > next || newTemplate {
		return nil
	}
	// A Pod below the partition is made again from the old template.
	return []*v1alpha1.Problem{v1alpha1.Problemf(reasons.RolloutHeld,
		"the rollout waits for %s to serve; if only the new Pod template can mend it, run "+
			"`kubectl delete statefulset -n %s %s --cascade=orphan`, and delete the Pod once the StatefulSet is back",
		replicas[blocker].Name, wanted.Namespace, wanted.Name)}
}

// renewed reports whether a replica has a Pod of the running StatefulSet's latest revision.
func (r Replica) renewed(running *appsv1.StatefulSet) bool {
	return r.Pod != nil && r.Pod.Labels[appsv1.StatefulSetRevisionLabel] == running.Status.UpdateRevision
}

// rollingOut tells of Pods that are yet to be replaced, or returns nil. The old ones are ready
// just after an edit, which says nothing of whether the new ones will start.
func rollingOut(running *appsv1.StatefulSet, wanted []progress, differences []unapplied.Difference) *v1alpha1.Problem {
	unwritten := slices.ContainsFunc(differences, func(d unapplied.Difference) bool { return d.Kind == "StatefulSet" })
	if running == nil || !unwritten && running.Status.ObservedGeneration >= running.Generation &&
		!slices.ContainsFunc(wanted, func(r progress) bool { return !r.renewed(running) }) {
		return nil
	}
	return v1alpha1.Problemf(reasons.RollingOut, "StatefulSet %s/%s is rolling out a change", running.Namespace, running.Name)
}

// restarts has the StatefulSet replace each Pod that runs on with an invalid device, and in turn those that are stale.
//
// A hook cannot delete a Pod, but a StatefulSet replaces one whose label names another revision.
// With an owner reference of ours on it, Metacontroller applies that label, and adds no second controller.
func restarts(s Prepared, wanted []progress, stale func(Replica) bool) Part {
	ordinals := s.Identities.Restart
	if len(ordinals) == 0 && stale != nil {
		ordinals = nextStale(wanted, s.Running(), stale)
	}
	var part Part
	owner := metav1.NewControllerRef(s.Parent, s.Parent.GroupVersionKind())
	owner.Controller, owner.BlockOwnerDeletion = nil, nil
	for _, ordinal := range ordinals {
		pod := s.Known[ordinal].Pod
		if s.LocalData || pod.DeletionTimestamp != nil || pod.Labels[appsv1.StatefulSetRevisionLabel] == outdatedRevision {
			continue
		}
		part.Objects = append(part.Objects, &metav1.PartialObjectMetadata{
			TypeMeta: webhook.TypeMeta(corev1.SchemeGroupVersion, "Pod"),
			ObjectMeta: metav1.ObjectMeta{
				Namespace: pod.Namespace, Name: pod.Name, OwnerReferences: []metav1.OwnerReference{*owner},
				Labels: map[string]string{appsv1.StatefulSetRevisionLabel: outdatedRevision},
			},
		})
	}
	return part
}

// nextStale returns the ordinal of one stale replica, while every replica serves and no rollout is under way.
func nextStale(replicas []progress, running *appsv1.StatefulSet, stale func(Replica) bool) []int {
	if running == nil || slices.ContainsFunc(replicas, func(r progress) bool { return !r.serves || !r.renewed(running) }) {
		return nil
	}
	if ordinal := slices.IndexFunc(replicas, func(r progress) bool { return stale(r.Replica) }); ordinal >= 0 {
		return []int{ordinal}
	}
	return nil
}
