package binder

import (
	"errors"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/conditions"
)

// apiConditions returns the Binder's conditions. It is ready unless the API is known to fail.
func apiConditions(binder *v1alpha1.Binder, health tailnet.Health, refusal, reported *v1alpha1.Problem, now time.Time) []metav1.Condition {
	existing := binder.Status.Conditions
	var all []metav1.Condition
	ready := conditions.True(v1alpha1.ConditionReady, reasons.BinderReady, "")
	if api := apiCondition(meta.FindStatusCondition(existing, v1alpha1.ConditionAPIReady), health, refusal, reported, now); api != nil {
		if all = append(all, *api); api.Status != metav1.ConditionTrue {
			ready.Status, ready.Reason, ready.Message = api.Status, api.Reason, api.Message
		}
	}
	return conditions.Replace(existing, binder.Generation, now, append(all, conditions.Summarize(ready)...)...)
}

// apiCondition follows the last such condition. Either may be nil. It reports an outage once, on the Binder, where a condition on each
// name would be a write for each. Every replica of the syncer has a view of its
// own, so only one that is newer than the last change may change it again.
// A refusal of the credentials comes with the request, and so every replica agrees on it.
// So does a failure that a name has reported, of which this replica may have seen nothing.
func apiCondition(last *metav1.Condition, health tailnet.Health, refusal, reported *v1alpha1.Problem, now time.Time) *metav1.Condition {
	next := conditions.True(v1alpha1.ConditionAPIReady, reasons.APIAnswering, "")
	_, otherTailnet := errors.AsType[*tailnet.OtherTailnetError](health.Err)
	failing := health.Err != nil && health.Recent(now)
	switch {
	case refusal != nil:
		next = conditions.False(v1alpha1.ConditionAPIReady, refusal)
	case last != nil && last.Reason == reasons.OtherTailnet:
	case reported != nil && !failing:
		if last != nil && last.Status == metav1.ConditionFalse {
			return last
		}
		next = conditions.False(v1alpha1.ConditionAPIReady, reported)
	case !failing && last != nil && last.Message == reportedMessage:
	case !health.Recent(now) && last != nil && last.Status == metav1.ConditionFalse &&
		!(tailnet.Health{At: last.LastTransitionTime.Time}).Recent(now):
		return nil // Nothing here bears the failure out any more, and another replica may have seen its end.
	case otherTailnet, !health.Recent(now), last == nil && health.Err == nil, last != nil && !health.At.After(last.LastTransitionTime.Time):
		return last
	case health.Err != nil:
		next = conditions.False(v1alpha1.ConditionAPIReady, v1alpha1.Problemf(reasonFor[health.Cause()],
			"%v; served names stay up, but none can be added or released, and no new proxy can log in", health.Err))
	}
	return &next
}

const reportedMessage = "a call for a name has failed, and the syncer's log has the error; " +
	"served names stay up, but none can be added or released, and no new proxy can log in"

// reportedFailure returns what the names of the default tailnet have found wrong with its API, or nil.
func reportedFailure(services []*v1alpha1.VIPService) (problem *v1alpha1.Problem) {
	for _, service := range services {
		switch failure := service.Status.Failure; {
		case failure == nil || service.Spec.Tailnet != "" || service.Spec.Phase != v1alpha1.PhaseBound:
		case strings.HasPrefix(failure.Message, reasons.WrongCredentials):
			return &v1alpha1.Problem{Reason: reasons.CredentialsRejected, Message: reportedMessage}
		case failure.Reason == reasons.APIUnavailable:
			problem = &v1alpha1.Problem{Reason: reasons.APIUnavailable, Message: reportedMessage}
		}
	}
	return problem
}

var reasonFor = map[tailnet.Cause]string{
	tailnet.CauseCredentials: reasons.CredentialsRejected,
	tailnet.CauseRefused:     reasons.APIRefused,
	tailnet.CauseUnavailable: reasons.APIUnavailable,
}
