// Package conditions tells users about an object, in conditions and Events whose
// bytes stay the same for as long as the news does.
package conditions

import (
	"slices"
	"time"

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
