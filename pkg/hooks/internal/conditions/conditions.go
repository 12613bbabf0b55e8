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
