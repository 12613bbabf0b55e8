package proxyset

import (
	"cmp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/conditions"
)

// Part is what one step adds to the answer.
type Part struct {
	Objects    []metav1.Object
	Conditions []metav1.Condition
	// Problem keeps the parent from being ready, and Warnings do not.
	Problem  *v1alpha1.Problem
	Warnings []*v1alpha1.Problem
	// Caveat is a warning so grave that a parent that is ready gives it as its reason.
	Caveat *v1alpha1.Problem
	// Due is when the step will have more to do, if ever.
	Due time.Time
}

// DueBy returns the part, due no later than a time.
func (p Part) DueBy(due time.Time) Part {
	p.Due = earliest(p.Due, due)
	return p
}

// Summary says how a parent's kind sums itself up.
type Summary struct {
	// Types are the conditions that say so, and Reason is theirs when all is well.
	Types  []string
	Reason string
	// Events says that the controller may return Events.
	Events bool
}

// Answer joins the parts, and returns the conditions for the response's status.
// The first problem among the parts is the one that sums the parent up.
func (s Set) Answer(summary Summary, parts ...Part) (webhook.Response, []metav1.Condition) {
	var response webhook.Response
	var updates []metav1.Condition
	var problems, warnings []*v1alpha1.Problem
	due := earliest(s.nextOverdue(), s.restoreEnds())
	for _, part := range parts {
		response.Children = append(response.Children, part.Objects...)
		updates = append(updates, part.Conditions...)
		problems, warnings = append(problems, part.Problem), append(warnings, part.Warnings...)
		due = earliest(due, part.Due)
		if part.Caveat != nil {
			warnings, summary.Reason = append(warnings, part.Caveat), part.Caveat.Reason
		}
	}
	// Server-side apply would take over an object of someone else.
	response.Children = slices.DeleteFunc(response.Children, func(child metav1.Object) bool {
		return s.Foreign(kindOf(child), child.GetName()) != nil
	})
	response.Children = append(response.Children, s.unwantedOrphans(response.Children)...)
	s.markAdopted(response.Children)
	response.Children = append(response.Children, s.copies...)
	if summary.Events {
		response.Children = append(response.Children, conditions.Warnings(s.Parent, s.Now, slices.Concat(warnings, problems)...)...)
	}
	if !due.IsZero() {
		response.ResyncWithin(due.Sub(s.Now))
	}

	remarks := []string{s.Tally()}
	for _, warning := range warnings {
		remarks = append(remarks, warning.Message)
	}
	for _, conditionType := range summary.Types {
		updates = append(updates, conditions.Unless(cmp.Or(problems...), conditionType, summary.Reason, strings.Join(remarks, "; ")))
	}
	return response, conditions.Replace(s.Parent.Conditions, s.Parent.GetGeneration(), s.Now, updates...)
}

func kindOf(object metav1.Object) string { return object.(conditions.Subject).GroupVersionKind().Kind }

// earliest takes the zero time for never.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}
