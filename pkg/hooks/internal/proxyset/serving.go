package proxyset

import (
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
)

// A Pod is ready once it has logged in, which is before it serves. So rollouts and drains go by annotations on its config Secret:
//
//  1. Once a replica says that it carries all that its peers do, annotationCarrying has its Pod and the time.
//  2. Once the tailnet has had time to hear of that, [names.AnnotationServingPod] names the Pod.
//  3. Package refresh gives that Pod [names.LabelServing], for the disruption budget.
//
// While Metacontroller is down no new Pod is labelled, and so the next eviction waits.
const (
	annotationCarrying = "tailsyncer.dev/carrying-since"
	// newsDelay is how long the control server may take to learn which names a replica advertises.
	newsDelay = 10 * time.Second
)

// progress is a replica, and how far it has come with what it was given.
type progress struct {
	Replica
	// carries says that it is up, and reports all that its peers carry.
	carries bool
	// serves says that the tailnet knows that too, so that it can stand in for any other replica.
	serves bool
	// missedConfig says that it is up, and reports other settings than its config Secret has.
	missedConfig bool
	// mustReload says that it has missed its config for long enough to be given it again.
	mustReload bool
}

// assess returns the progress of every known replica, by ordinal. lagging is that of the [Plan].
func assess(set Set, lagging func(Replica) bool) []progress {
	loadsConfig := !set.TakingOver && set.Mode != workload.Recorder
	reloading := meta.IsStatusConditionFalse(set.Status.Conditions, conditionConfigLoaded)
	all := make([]progress, len(set.Known))
	for ordinal, r := range set.Known {
		carries := r.up() && (lagging == nil || !lagging(r))
		missed := loadsConfig && r.up() && r.CanResume() && !r.Config.LoadedBy(r.Replica)
		all[ordinal] = progress{
			Replica: r, carries: carries, serves: carries && (set.Size() < 2 || r.notedServing()),
			missedConfig: missed, mustReload: missed && reloading,
		}
	}
	return all
}

func (r Replica) notedServing() bool {
	return r.Pod != nil && r.configSecret != nil && r.configSecret.Annotations[names.AnnotationServingPod] == string(r.Pod.UID)
}

// carryingSince returns the time that is noted for the replica's present Pod, or zero.
func (r Replica) carryingSince() time.Time {
	if r.Pod == nil || r.configSecret == nil {
		return time.Time{}
	}
	text, _ := strings.CutPrefix(r.configSecret.Annotations[annotationCarrying], string(r.Pod.UID)+" ")
	since, _ := time.Parse(time.RFC3339, text) // Another Pod's annotation does not parse.
	return since
}

// servingNotes returns the annotations for a replica's config Secret. A replica that has
// served counts as serving while a change is on its way to it, so that its label does not flap.
func servingNotes(r progress, wanted Replicas, now time.Time) labels.Set {
	served := r.notedServing() && !r.mustReload
	if len(wanted) < 2 || !r.up() || r.configSecret == nil || (!served && !r.carries) {
		return nil
	}
	since := r.carryingSince()
	if since.IsZero() {
		since = now
	}
	notes := labels.Set{annotationCarrying: string(r.Pod.UID) + " " + since.UTC().Format(time.RFC3339)}
	if served || !joins(r.Replica, wanted) || !now.Before(since.Add(newsDelay)) {
		notes[names.AnnotationServingPod] = string(r.Pod.UID)
	}
	return notes
}

// joins reports whether a replica advertises names that a peer carried before its Pod was made.
func joins(r Replica, wanted Replicas) bool {
	return len(r.Config.Advertised) > 0 && slices.ContainsFunc(wanted, func(peer Replica) bool {
		return peer.notedServing() && peer.carryingSince().Before(r.Pod.CreationTimestamp.Time)
	})
}

// nextServing returns when the next replica will have carried its names for long enough, if ever.
func nextServing(wanted Replicas, now time.Time) (due time.Time) {
	for _, r := range wanted {
		if end := r.carryingSince().Add(newsDelay); !r.notedServing() && now.Before(end) {
			due = earliest(due, end)
		}
	}
	return due
}

// drainPatience is how long a replica that does not serve may hold a drain up.
const drainPatience = 10 * time.Minute

// budget returns the disruption budget, unless the set needs none. It counts only the Pods that are labelled as serving.
func budget(s Set) Part {
	if s.Single || hasOtherBudget(s.Shape, s.Inventory) {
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
		if end := outOfServiceSince(r, s.Status.Conditions, s.Now).Add(drainPatience); s.Now.Before(end) {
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
func outOfServiceSince(r Replica, status []metav1.Condition, now time.Time) time.Time {
	ready := meta.FindStatusCondition(status, v1alpha1.ConditionReady)
	if ready == nil || ready.Status == metav1.ConditionTrue {
		return now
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
func hasOtherBudget(s workload.Shape, in Inventory) bool {
	for _, other := range in.Related.DisruptionBudgets {
		if in.owns(other) {
			continue
		}
		selector, err := metav1.LabelSelectorAsSelector(other.Spec.Selector)
		if other.Name == s.Name || (err == nil && selector.Matches(labels.Set(s.PodLabels()))) {
			return true
		}
	}
	return false
}
