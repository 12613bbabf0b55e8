package claim

import (
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/conditions"
)

// exposures returns the Exposures with their conditions. The binder is sent every
// Exposure, so the problems of the source as a whole go on the first one only.
func (r *Result) exposures(told []v1alpha1.Problem) []metav1.Object {
	var exposures []metav1.Object
	for i, next := range r.made {
		own := slices.DeleteFunc(slices.Clone(told), func(problem v1alpha1.Problem) bool {
			ofSource := !slices.ContainsFunc(r.made, func(m made) bool { return has(m.withheld, problem) || has(m.shown, problem) })
			belongs := has(next.shown, problem) || (ofSource && i == 0)
			return !belongs || reasons.IsProgress(problem.Reason)
		})
		exposure := *next.exposure
		exposure.Conditions = conditions.Replace(r.source.conditionsOf(&exposure), 0, r.source.Now, byReason(own)...)
		exposures = append(exposures, &exposure)
	}
	return exposures
}

func has(problems []*v1alpha1.Problem, wanted v1alpha1.Problem) bool {
	return slices.ContainsFunc(problems, func(problem *v1alpha1.Problem) bool { return problem != nil && *problem == wanted })
}

// byReason returns a condition for each reason. It is named after the reason, and
// is true for as long as it is there.
func byReason(problems []v1alpha1.Problem) []metav1.Condition {
	var list []metav1.Condition
	for _, problem := range problems {
		if earlier := meta.FindStatusCondition(list, problem.Reason); earlier != nil {
			earlier.Message += "\n" + problem.Message
		} else {
			list = append(list, conditions.True(problem.Reason, problem.Reason, problem.Message))
		}
	}
	return list
}

func (s *Source) conditionsOf(exposure *v1alpha1.Exposure) []metav1.Condition {
	if observed := s.Exposures.Get(exposure.Namespace, exposure.Name); observed != nil {
		return observed.Conditions
	}
	return nil
}

// shows reports whether an Exposure already has a condition for a problem's reason.
func (s *Source) shows(exposure *v1alpha1.Exposure, problem *v1alpha1.Problem) bool {
	return meta.FindStatusCondition(s.conditionsOf(exposure), problem.Reason) != nil
}
