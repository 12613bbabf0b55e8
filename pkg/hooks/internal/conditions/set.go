// Package conditions tells users about an object, in conditions and Events whose
// bytes stay the same for as long as the news does.
package conditions

import (
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// Subject is the object that notices are about.
type Subject interface {
	metav1.Object
	GroupVersionKind() schema.GroupVersionKind
}

// Board collects the notices of one sync, for an object whose conditions are all ours.
type Board struct {
	Conditions []metav1.Condition
	Events     []metav1.Object

	subject  Subject
	previous []metav1.Condition
	now      time.Time
}

// NewBoard returns an empty board for a subject that had some conditions.
func NewBoard(subject Subject, previous []metav1.Condition, now time.Time) *Board {
	return &Board{subject: subject, previous: previous, now: now}
}

// Set adds a condition. It is false if there is a problem, and otherwise true
// for the reason given.
func (b *Board) Set(conditionType string, problem *v1alpha1.Problem, reason, message string) {
	condition := True(conditionType, reason, message)
	if problem != nil {
		condition = False(conditionType, problem)
	}
	merged := Merge(b.previous, b.subject.GetGeneration(), b.now, condition)
	b.Conditions = append(b.Conditions, *meta.FindStatusCondition(merged, conditionType))
}

// Warn adds a Warning Event, if there is a problem.
func (b *Board) Warn(problem *v1alpha1.Problem) {
	if problem != nil {
		b.Events = append(b.Events, Warning(b.subject.GroupVersionKind(), b.subject, problem, b.now))
	}
}
