// Package notice tells users about a cluster-scoped object, in conditions and
// Events whose bytes stay the same for as long as the news does.
package notice

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/conditions"
	"github.com/tailsyncer/tailsyncer/internal/hook"
	"github.com/tailsyncer/tailsyncer/internal/names"
)

// Events is the resource that a controller must list to return [Board.Events].
var Events = corev1.SchemeGroupVersion.WithResource("events")

// Subject is the object that notices are about.
type Subject interface {
	metav1.Object
	GroupVersionKind() schema.GroupVersionKind
}

// Board collects the notices of one sync.
type Board struct {
	Conditions []metav1.Condition
	Events     []metav1.Object

	subject  Subject
	previous []metav1.Condition
	now      metav1.Time
}

// NewBoard returns an empty board for a subject that had some conditions.
func NewBoard(subject Subject, previous []metav1.Condition, now time.Time) *Board {
	return &Board{subject: subject, previous: previous, now: metav1.NewTime(now)}
}

// Set adds a condition. It is false if there is a problem, and otherwise true
// for the reason given.
func (b *Board) Set(conditionType string, problem *v1alpha1.Problem, reason, message string) {
	condition := conditions.True(conditionType, reason, message)
	if problem != nil {
		condition = conditions.False(conditionType, problem)
	}
	merged := conditions.Merge(b.previous, b.subject.GetGeneration(), b.now.Time, condition)
	b.Conditions = append(b.Conditions, *meta.FindStatusCondition(merged, conditionType))
}

// Warn adds a Warning Event, if there is a problem. The Event is named after the
// problem, and Metacontroller never updates one.
func (b *Board) Warn(problem *v1alpha1.Problem) {
	if problem == nil {
		return
	}
	kind := b.subject.GroupVersionKind()
	b.Events = append(b.Events, &corev1.Event{
		TypeMeta: hook.TypeMeta(corev1.SchemeGroupVersion, "Event"),
		ObjectMeta: metav1.ObjectMeta{
			Name: names.Event(b.subject.GetName(), b.subject.GetUID(), problem.String()),
			// The only place for an Event about a cluster-scoped object.
			Namespace: metav1.NamespaceDefault,
		},
		InvolvedObject: corev1.ObjectReference{
			APIVersion: kind.GroupVersion().String(), Kind: kind.Kind, Name: b.subject.GetName(), UID: b.subject.GetUID(),
		},
		Type:           corev1.EventTypeWarning,
		Reason:         problem.Reason,
		Message:        problem.Message,
		Source:         corev1.EventSource{Component: "tailsyncer"},
		FirstTimestamp: b.now,
		LastTimestamp:  b.now,
		Count:          1,
	})
}
