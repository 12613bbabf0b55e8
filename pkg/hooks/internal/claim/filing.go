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

// Filing is an object's claims, and what it is to be told about them.
type Filing struct {
	// Invalid says that the claims are the last good ones, and why.
	Invalid   *v1alpha1.Problem
	Standings []*Standing

	claimant *Claimant
	problems []v1alpha1.Problem
	response webhook.Response
}

// Warn adds to what the object is told. It skips nil and repeated problems.
func (f *Filing) Warn(problems ...*v1alpha1.Problem) {
	for _, problem := range problems {
		if problem != nil && !slices.Contains(f.problems, *problem) {
			f.problems = append(f.problems, *problem)
		}
	}
}

func (f *Filing) add(standing *Standing) {
	f.Standings = append(f.Standings, standing)
	f.response.Children = append(f.response.Children, standing.Exposure)
	if standing.Problem != nil && !f.waitFor(standing, reasons.Of(standing.Problem.Reason).Quiet) {
		f.Warn(standing.Problem)
	}
	if standing.Held != nil {
		f.Warn(standing.Report.Warning, standing.Held.Status.Conflict)
	}
}

// overCap handles an unanswered claim in a full namespace. One that takes the
// place of an earlier claim is made, and gets time to be answered. Any other is
// not made at all, so that one namespace cannot bury the binder in Exposures.
func (f *Filing) overCap(standing *Standing, replaces bool) {
	standing.Problem = v1alpha1.Problemf(reasons.TooManyClaims,
		"namespace %s has the %d claims that a namespace may have; remove some, or ask an administrator to raise --max-claims-per-namespace",
		f.claimant.Object.Namespace, f.claimant.Settings.MaxClaimsPerNamespace)
	f.Standings = append(f.Standings, standing)
	f.Warn(standing.Problem)
	if replaces && f.waitFor(standing, reasons.Of(reasons.Pending).Quiet) {
		f.response.Children = append(f.response.Children, standing.Exposure)
	}
}

// waitFor reports whether a standing is younger than a grace period, and if so
// asks for a call at its end.
func (f *Filing) waitFor(standing *Standing, grace time.Duration) bool {
	left := standing.since.Add(grace).Sub(f.claimant.Now)
	if grace == 0 || left <= 0 {
		return false
	}
	f.response.ResyncWithin(left)
	return true
}

// Response returns the hook's response, for the caller to add the status to.
func (f *Filing) Response() webhook.Response {
	response, problems := f.response, f.problems[:min(len(f.problems), maxProblems)]
	response.Annotations = map[string]*string{names.AnnotationStatus: nil, names.AnnotationExternalName: nil, names.AnnotationFence: nil}
	if len(problems) == 0 {
		return response
	}

	lines := make([]string, len(problems))
	for i, problem := range problems {
		lines[i] = strings.Join(strings.Fields(problem.String()), " ")
		if f.claimant.WithEvents && f.claimant.Object.DeletionTimestamp == nil && !reasons.IsProgress(problem.Reason) {
			response.Children = append(response.Children, conditions.Warning(f.claimant.Kind, f.claimant.Object, &problem, f.claimant.Now))
		}
	}
	response.Annotations[names.AnnotationStatus] = new(strings.Join(lines, "\n"))
	return response
}
