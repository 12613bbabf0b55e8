package claim

import (
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"tailscale.com/util/mak"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/conditions"
)

const (
	// maxProblems bounds the annotation, the conditions and the number of Events.
	maxProblems = 16
	// warningGrace keeps a claim's passing warnings, such as a backend that is still
	// starting, off its Exposure. Each write of one wakes a Shard.
	warningGrace = 30 * time.Second
)

// Result is an object's claims, and what it is to be told about them.
type Result struct {
	// Invalid says why the claims are not all that the object asks for.
	Invalid *v1alpha1.Problem
	Claims  []*Status
	// Leaving are the claims that go on until a move is granted.
	Leaving []*Status

	source   *Source
	problems []v1alpha1.Problem
	seen     map[v1alpha1.Problem]bool
	// made are the claims to return.
	made []made
	// others are the Exposures to return that claim nothing.
	others   []metav1.Object
	response webhook.Response
}

// made is an Exposure, and the problems that are about it alone.
type made struct {
	exposure *v1alpha1.Exposure
	// Those withheld are told to the source, and kept off the conditions.
	withheld, shown []*v1alpha1.Problem
}

// Warn adds to what the object is told. It skips nil and repeated problems.
func (r *Result) Warn(problems ...*v1alpha1.Problem) {
	for _, problem := range problems {
		if problem != nil && !r.seen[*problem] {
			mak.Set(&r.seen, *problem, true)
			r.problems = append(r.problems, *problem)
		}
	}
}

func (r *Result) add(status *Status, unwritten *v1alpha1.Problem) {
	next := made{exposure: status.Exposure}
	if unwritten != nil && status.Unanswered {
		status.Problem = unwritten
	}
	if unwritten != nil && unwritten.Reason == reasons.ClaimNotWritten {
		next.withheld = append(next.withheld, unwritten)
	} else {
		next.shown = append(next.shown, unwritten)
	}

	switch problem := status.Problem; {
	case problem == nil || problem == unwritten || r.waitFor(status, reasons.Of(problem.Reason).Quiet):
	case reasons.Of(problem.Reason).Severity == reasons.Warning && !r.source.shows(status.Exposure, problem) &&
		r.waitFor(status, warningGrace):
		next.withheld = append(next.withheld, problem)
	default:
		next.shown = append(next.shown, problem)
	}
	next.shown = append(next.shown, status.Warnings...)
	r.Warn(slices.Concat(next.withheld, next.shown)...)
	r.Claims, r.made = append(r.Claims, status), append(r.made, next)
}

// overCap handles a claim that does not fit its namespace's cap. One that takes the
// place of an earlier claim is made, and gets time to be answered. Any other is
// not made at all, so that one namespace cannot bury the Shards in Exposures.
func (r *Result) overCap(status *Status, replaces bool) {
	status.Problem = v1alpha1.Problemf(reasons.TooManyClaims,
		"namespace %s has the %d claims that a namespace may have; remove some, or ask an administrator to raise --max-claims-per-namespace",
		r.source.account(status), r.source.Settings.MaxClaimsPerNamespace)
	r.Claims = append(r.Claims, status)
	r.Warn(status.Problem)
	if replaces && r.waitFor(status, reasons.Of(reasons.Pending).Quiet) {
		r.made = append(r.made, made{exposure: status.Exposure, shown: []*v1alpha1.Problem{status.Problem}})
	}
}

// waitFor reports whether a claim's problem is younger than a grace period, and if so
// asks for a call at its end.
func (r *Result) waitFor(status *Status, grace time.Duration) bool {
	left := status.Since.Add(grace).Sub(r.source.Now)
	if grace == 0 || left <= 0 {
		return false
	}
	r.response.ResyncWithin(left)
	return true
}

// Response returns the hook's response, for the caller to add the status to.
func (r *Result) Response() webhook.Response {
	response, problems := r.response, worst(r.problems)
	response.Children = slices.Concat(r.exposures(problems), r.others, r.answers())
	response.Annotations = map[string]*string{
		names.AnnotationStatus: nil, names.AnnotationHealth: nil,
		names.AnnotationExternalName: nil, names.AnnotationReadmit: nil, names.AnnotationFence: nil,
	}
	if len(problems) == 0 {
		return response
	}

	lines, health := make([]string, len(problems)), reasons.Healthy
	for i, problem := range problems {
		told := problem.WithFixer()
		lines[i], health = strings.Join(strings.Fields(told.String()), " "), max(health, problem.Health())
		if r.source.withEvents && r.source.Meta.DeletionTimestamp == nil && !reasons.IsProgress(problem.Reason) {
			response.Children = append(response.Children, conditions.Warning(r.source.Kind, r.source.Meta, told, r.source.Now))
		}
	}
	response.Annotations[names.AnnotationStatus] = new(strings.Join(lines, "\n"))
	if health != reasons.Healthy {
		response.Annotations[names.AnnotationHealth] = new(health.String())
	}
	return response
}

// worst returns as many problems as are told, and leaves warnings out first.
func worst(problems []v1alpha1.Problem) []v1alpha1.Problem {
	problems = slices.Clone(problems)
	for i := len(problems) - 1; i >= 0 && len(problems) > maxProblems; i-- {
		if reasons.Of(problems[i].Reason).Severity == reasons.Warning {
			problems = slices.Delete(problems, i, i+1)
		}
	}
	return problems[:min(len(problems), maxProblems)]
}

// answers returns the Answers that are still of use. Naming one keeps it, and its update strategy keeps this hook from writing it.
func (r *Result) answers() (kept []metav1.Object) {
	s := r.source
	for _, answer := range s.Answers.Sorted() {
		verdict, _ := v1alpha1.Unpack[v1alpha1.Verdict](answer.Body)
		claimed := slices.ContainsFunc(r.made, func(m made) bool { return m.exposure.Spec.Subject() == verdict.Subject })
		if claimed || s.Meta.DeletionTimestamp != nil || s.holds(verdict) || s.inCharge() && (verdict.Held || verdict.Terms != nil) {
			kept = append(kept,
				&v1alpha1.Answer{TypeMeta: answer.TypeMeta, ObjectMeta: metav1.ObjectMeta{Namespace: answer.Namespace, Name: answer.Name}})
		}
	}
	return kept
}

// exposures returns the Exposures with their conditions. A Shard is sent each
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
