// Package conditions tells users about an object, in conditions and Events whose
// bytes stay the same for as long as the news does.
package conditions

import (
	"cmp"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/webhook"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// True returns a condition that holds.
func True(conditionType, reason, message string) metav1.Condition {
	return metav1.Condition{Type: conditionType, Status: metav1.ConditionTrue, Reason: reason, Message: message}
}

// False returns a condition that a problem keeps from holding.
func False(conditionType string, problem *v1alpha1.Problem) metav1.Condition {
	return metav1.Condition{Type: conditionType, Status: metav1.ConditionFalse, Reason: problem.Reason, Message: problem.Message}
}

// Unless returns a condition that holds for a reason, unless there is a problem.
func Unless(problem *v1alpha1.Problem, conditionType, reason, message string) metav1.Condition {
	if problem != nil {
		return False(conditionType, problem)
	}
	return True(conditionType, reason, message)
}

// Replace is [Merge] for an object whose conditions are all ours: it returns the
// updates alone, in their order.
func Replace(existing []metav1.Condition, generation int64, now time.Time, updates ...metav1.Condition) []metav1.Condition {
	merged := Merge(existing, generation, now, updates...)
	replaced := make([]metav1.Condition, len(updates))
	for i, update := range updates {
		replaced[i] = *meta.FindStatusCondition(merged, update.Type)
	}
	return replaced
}

// Merge returns a copy of existing with the updates set. A condition keeps its
// transition time while its status stays the same.
func Merge(existing []metav1.Condition, generation int64, now time.Time, updates ...metav1.Condition) []metav1.Condition {
	merged := slices.Clone(existing)
	for _, update := range updates {
		update.ObservedGeneration, update.LastTransitionTime = generation, metav1.NewTime(now)
		meta.SetStatusCondition(&merged, update)
	}
	return merged
}

// Events is the resource that a controller must list to return a [Warning].
var Events = corev1.SchemeGroupVersion.WithResource("events")

// Subject is an object that has its TypeMeta set.
type Subject interface {
	metav1.Object
	GroupVersionKind() schema.GroupVersionKind
}

// Warning returns the Event that tells of a problem. It is named after the
// problem, and Metacontroller never updates it. Being a child, it comes back
// when it expires, and goes when the problem does.
func Warning(kind schema.GroupVersionKind, subject metav1.Object, problem *v1alpha1.Problem, now time.Time) *corev1.Event {
	return &corev1.Event{
		TypeMeta: webhook.TypeMeta(corev1.SchemeGroupVersion, "Event"),
		ObjectMeta: metav1.ObjectMeta{
			Name: names.Event(subject.GetName(), subject.GetUID(), problem.String()),
			// An Event about a cluster-scoped object can be nowhere else.
			Namespace: cmp.Or(subject.GetNamespace(), metav1.NamespaceDefault),
		},
		InvolvedObject: corev1.ObjectReference{
			APIVersion: kind.GroupVersion().String(),
			Kind:       kind.Kind,
			Namespace:  subject.GetNamespace(),
			Name:       subject.GetName(),
			UID:        subject.GetUID(),
		},
		Type:           corev1.EventTypeWarning,
		Reason:         problem.Reason,
		Message:        problem.Message,
		Source:         corev1.EventSource{Component: "tailsyncer"},
		FirstTimestamp: metav1.NewTime(now),
		LastTimestamp:  metav1.NewTime(now),
		Count:          1,
	}
}

// Warnings returns an Event for each problem that is neither nil nor a step of progress.
func Warnings(subject Subject, now time.Time, problems ...*v1alpha1.Problem) []metav1.Object {
	var events []metav1.Object
	for _, problem := range problems {
		if problem != nil && !reasons.IsProgress(problem.Reason) {
			events = append(events, Warning(subject.GroupVersionKind(), subject, problem, now))
		}
	}
	return events
}
