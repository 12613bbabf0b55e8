package claim

import (
	"slices"
	"strings"
	"time"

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
	// starting, off its Exposure. Each write of one wakes the binder.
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
	// made are the Exposures to return.
	made     []made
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

func (r *Result) add(status *Status) {
	next := made{exposure: status.Exposure}
	unwritten, left := r.source.checkWritten(status)
	if left > 0 {
		r.response.ResyncWithin(left)
	}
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
	case reasons.Of(problem.Reason).Severity == reasons.Warning && !r.source.shows(status.Exposure, problem) && r.waitFor(status, warningGrace):
		next.withheld = append(next.withheld, problem)
	default:
		next.shown = append(next.shown, problem)
	}
	if status.VIPService != nil {
		next.shown = append(next.shown, status.Report.Warning, status.Report.Unmatched)
		next.shown = append(next.shown, tailnetWarnings(status.VIPService)...)
	}
	if status.Part != nil {
		next.shown = append(next.shown, status.Part.Problem)
	}
	if status.Route != nil {
		next.shown = append(next.shown, status.Route.Spec.Unmatched)
	}
	next.shown = append(next.shown, proxyWarnings(status.Proxy)...)
	r.Warn(slices.Concat(next.withheld, next.shown)...)
	r.Claims, r.made = append(r.Claims, status), append(r.made, next)
}

// overCap handles an unanswered claim in a full namespace. One that takes the
// place of an earlier claim is made, and gets time to be answered. Any other is
// not made at all, so that one namespace cannot bury the binder in Exposures.
func (r *Result) overCap(status *Status, replaces bool) {
	status.Problem = v1alpha1.Problemf(reasons.TooManyClaims,
		"namespace %s has the %d claims that a namespace may have; remove some, or ask an administrator to raise --max-claims-per-namespace",
		r.source.Object.Namespace, r.source.Settings.MaxClaimsPerNamespace)
	r.Claims = append(r.Claims, status)
	r.Warn(status.Problem)
	if replaces && r.waitFor(status, reasons.Of(reasons.Pending).Quiet) {
		r.made = append(r.made, made{exposure: status.Exposure, shown: []*v1alpha1.Problem{status.Problem}})
	}
}

// waitFor reports whether a claim's problem is younger than a grace period, and if so
// asks for a call at its end.
func (r *Result) waitFor(status *Status, grace time.Duration) bool {
	left := status.since.Add(grace).Sub(r.source.Now)
	if grace == 0 || left <= 0 {
		return false
	}
	r.response.ResyncWithin(left)
	return true
}

// Response returns the hook's response, for the caller to add the status to.
func (r *Result) Response() webhook.Response {
	response, problems := r.response, worst(r.problems)
	response.Children = r.exposures(problems)
	response.Annotations = map[string]*string{
		names.AnnotationStatus: nil, names.AnnotationExternalName: nil, names.AnnotationReadmit: nil, r.source.fenceKey(): nil,
	}
	response.Labels = r.source.Labels()
	if len(problems) == 0 {
		return response
	}

	lines := make([]string, len(problems))
	for i, problem := range problems {
		lines[i] = strings.Join(strings.Fields(problem.String()), " ")
		if r.source.WithEvents && r.source.Object.DeletionTimestamp == nil && !reasons.IsProgress(problem.Reason) {
			response.Children = append(response.Children, conditions.Warning(r.source.Kind, r.source.Object, &problem, r.source.Now))
		}
	}
	response.Annotations[names.AnnotationStatus] = new(strings.Join(lines, "\n"))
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
