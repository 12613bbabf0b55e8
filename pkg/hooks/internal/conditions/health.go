package conditions

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// Summarize returns a custom resource's summary condition with those that kstatus reads: Ready, which repeats the summary,
// and Stalled or Reconciling while the resource is not as its spec asks. The worst of the summary's own problem and the others
// decides between those two. So a resource that works, and cannot take an edit, is both Ready and Stalled.
//
// Pass the result to [Replace], since Stalled and Reconciling must go once they no longer hold.
func Summarize(summary metav1.Condition, others ...*v1alpha1.Problem) []metav1.Condition {
	all := []metav1.Condition{summary}
	if summary.Type != v1alpha1.ConditionReady {
		ready := summary
		ready.Type = v1alpha1.ConditionReady
		all = append(all, ready)
	}

	worst, health := &v1alpha1.Problem{Reason: summary.Reason, Message: summary.Message}, reasons.Healthy
	if summary.Status != metav1.ConditionTrue {
		health = max(worst.Health(), reasons.Reconciling)
	}
	for _, problem := range others {
		if problem != nil && problem.Health() > health {
			worst, health = problem, problem.Health()
		}
	}
	if health != reasons.Healthy {
		all = append(all, True(health.String(), worst.Reason, worst.Message))
	}
	return all
}
