package proxyset

import (
	"cmp"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/conditions"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/identity"
)

// Part is what one step adds to the answer.
type Part struct {
	Objects    []metav1.Object
	Conditions []metav1.Condition
	// Problem keeps the parent from being ready, and Warnings do not.
	Problem  *v1alpha1.Problem
	Warnings []*v1alpha1.Problem
	// Unfinished is a change that is under way while the parent is ready. Only the condition Reconciling tells of it.
	Unfinished *v1alpha1.Problem
	// Caveat is the reason of a warning so grave that a parent that is ready gives it as its own.
	Caveat string
	// Due is when the step will have more to do, if ever.
	Due time.Time
}

// DueBy returns the part, due no later than a time.
func (p Part) DueBy(due time.Time) Part {
	p.Due = earliest(p.Due, due)
	return p
}

// Join makes one part of several. Of their problems, it keeps the first.
func Join(parts ...Part) (all Part) {
	for _, part := range parts {
		all.Objects, all.Conditions = append(all.Objects, part.Objects...), append(all.Conditions, part.Conditions...)
		all.Problem, all.Caveat = cmp.Or(all.Problem, part.Problem), cmp.Or(all.Caveat, part.Caveat)
		all.Unfinished = cmp.Or(all.Unfinished, part.Unfinished)
		all.Warnings, all.Due = append(all.Warnings, part.Warnings...), earliest(all.Due, part.Due)
	}
	return all
}

// Summary says how a parent sums itself up.
type Summary struct {
	Parent conditions.Subject
	// Previous are the conditions in its status.
	Previous []metav1.Condition
	// Type is the condition that sums it up. Reason and Message are that condition's when all is well.
	Type, Reason, Message string
	// Events says that the controller may return Events.
	Events bool
}

// Answer returns a response with some children, and the conditions for its status. The first problem
// among the parts sums the parent up, and each problem and warning gets an Event.
func (s Summary) Answer(children []metav1.Object, now time.Time, parts ...Part) (webhook.Response, []metav1.Condition) {
	all := Join(parts...)
	for _, warning := range all.Warnings {
		s.Message += "; " + warning.Message
	}
	told := all.Warnings
	for _, part := range parts {
		told = append(told, part.Problem)
	}
	summary := conditions.Unless(all.Problem, s.Type, cmp.Or(all.Caveat, s.Reason), s.Message)
	all.Conditions = append(all.Conditions, conditions.Summarize(summary, append(told, all.Unfinished)...)...)

	response := webhook.Response{Children: children}
	if s.Events {
		response.Children = append(response.Children, conditions.Warnings(s.Parent, now, told...)...)
	}
	if !all.Due.IsZero() {
		response.ResyncWithin(all.Due.Sub(now))
	}
	return response, conditions.Replace(s.Previous, s.Parent.GetGeneration(), now, all.Conditions...)
}

// Result is an answer that lacks only the kind's own part of the status.
type Result struct {
	Response webhook.Response
	Status   tailscale.SetStatus
	// Warnings are those of every step, for a parent that passes them on.
	Warnings []*v1alpha1.Problem
}

// With fills in the shared part of a kind's status, and returns the response with that status.
func (r Result) With(status interface{ Shared() *tailscale.SetStatus }) webhook.Response {
	*status.Shared(), r.Response.Status = r.Status, status
	return r.Response
}

func (s Set) result(identities identity.Outcome, parts ...Part) Result {
	summary := Summary{
		Parent: s.Parent, Previous: s.Status.Conditions, Type: cmp.Or(s.Kind.Condition, v1alpha1.ConditionReady),
		Reason: s.Kind.Ready, Message: s.Wanted().Tally(), Events: s.manages(conditions.Events),
	}
	timers := Part{Due: earliest(s.Known.nextOverdue(s.Now), v1alpha1.RestoreEnds(s.Parent, s.Now))}
	all, status := Join(parts...), tailscale.SetStatus{Identities: identities.Identities, Logins: identities.Logins}
	result := Result{Status: status, Warnings: all.Warnings}
	result.Response, result.Status.Conditions = summary.Answer(s.childrenFor(all.Objects), s.Now, append(parts, timers)...)
	return result
}

// earliest returns the earlier of two times. The zero time stands for never.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}
