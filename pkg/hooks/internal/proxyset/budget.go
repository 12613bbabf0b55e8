package proxyset

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// drainPatience is how long a replica that does not serve may hold a drain up.
const drainPatience = 10 * time.Minute

// budget returns the disruption budget, unless the set needs none. It counts only the Pods that are labelled as serving.
func (s Set) budget() Part {
	if s.Single || s.hasOtherBudget() {
		return Part{}
	}
	// With no labelled Pod, as when a policy forbids the label, readiness is all that there is to go by.
	if s.Size() < 2 || !slices.ContainsFunc(s.Wanted(), Replica.labelledServing) {
		return Part{Objects: []metav1.Object{s.DisruptionBudget(false, 0)}}
	}
	var part Part
	var broken int
	for _, r := range s.Wanted() {
		if r.labelledServing() && r.Ready() {
			continue
		}
		if end := s.outOfServiceSince(r).Add(drainPatience); s.Now.Before(end) {
			part = part.DueBy(end)
		} else {
			broken++
		}
	}
	part.Objects = []metav1.Object{s.DisruptionBudget(true, broken)}
	return part
}

func (r Replica) labelledServing() bool {
	return r.Pod != nil && r.Pod.Labels[names.LabelServing] != ""
}

// outOfServiceSince returns the latest time at which a replica that does not serve may have stopped.
func (s Set) outOfServiceSince(r Replica) time.Time {
	ready := meta.FindStatusCondition(s.Parent.Conditions, v1alpha1.ConditionReady)
	if ready == nil || ready.Status == metav1.ConditionTrue {
		return s.Now
	}
	times := []time.Time{ready.LastTransitionTime.Time}
	if pod := r.Pod; pod != nil {
		times = append(times, pod.CreationTimestamp.Time)
		if pod.DeletionTimestamp != nil {
			times = append(times, pod.DeletionTimestamp.Time)
		}
		for _, condition := range pod.Status.Conditions {
			if condition.Type == corev1.PodReady {
				times = append(times, condition.LastTransitionTime.Time)
			}
		}
	}
	return slices.MaxFunc(times, time.Time.Compare)
}

// hasOtherBudget reports whether the user has a disruption budget in the way of
// ours. A Pod that has two cannot be evicted at all.
func (s Set) hasOtherBudget() bool {
	for _, budget := range s.Related.DisruptionBudgets {
		if s.owns(budget) {
			continue
		}
		selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector)
		if budget.Name == s.Name || (err == nil && selector.Matches(labels.Set(s.PodLabels()))) {
			return true
		}
	}
	return false
}
