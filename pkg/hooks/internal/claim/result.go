package claim

import (
	"slices"
	"strings"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/conditions"
)

// maxProblems bounds the annotation and the number of Events.
const maxProblems = 16

// Result is an object's claims, and what it is to be told about them.
type Result struct {
	// Invalid says that the claims are the last good ones, and why.
	Invalid *v1alpha1.Problem
	Claims  []*Status

	source   *Source
	problems []v1alpha1.Problem
	response webhook.Response
}

// Warn adds to what the object is told. It skips nil and repeated problems.
func (r *Result) Warn(problems ...*v1alpha1.Problem) {
	for _, problem := range problems {
		if problem != nil && !slices.Contains(r.problems, *problem) {
			r.problems = append(r.problems, *problem)
		}
	}
}

func (r *Result) add(status *Status) {
	r.Claims = append(r.Claims, status)
	r.response.Children = append(r.response.Children, status.Exposure)
	if status.Problem != nil && !r.waitFor(status, reasons.Of(status.Problem.Reason).Quiet) {
		r.Warn(status.Problem)
	}
	if status.VIPService != nil {
		r.Warn(status.Report.Warning, status.VIPService.Status.Conflict)
	}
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
		r.response.Children = append(r.response.Children, status.Exposure)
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
	response, problems := r.response, r.problems[:min(len(r.problems), maxProblems)]
	response.Annotations = map[string]*string{names.AnnotationStatus: nil, names.AnnotationExternalName: nil, names.AnnotationFence: nil}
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
