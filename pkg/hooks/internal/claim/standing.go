package claim

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// Standing is one claim and what has become of it.
type Standing struct {
	Exposure *v1alpha1.Exposure
	// Held is the name's VIPService, if this claim has the name.
	Held *v1alpha1.VIPService
	// Report is the binder's report on Held.
	Report v1alpha1.Report
	// Route is the answer to an egress claim.
	Route *v1alpha1.EgressRoute
	// Unanswered says that the binder has neither granted nor refused the claim.
	Unanswered bool
	// Problem is why the claim is not served as asked, and since is when it began.
	Problem *v1alpha1.Problem
	since   time.Time
}

// Served reports whether some replica answers for the name.
func (s *Standing) Served() bool {
	return s.Held != nil && len(s.Held.Status.Addresses) > 0 && len(s.Report.ServedBy) > 0
}

var pending = v1alpha1.Problemf(reasons.Pending,
	"the claim has not been answered yet; if this lasts, ask an administrator to run: syncer doctor")

func (c *Claimant) standing(exposure *v1alpha1.Exposure) *Standing {
	standing := &Standing{Exposure: exposure, Problem: pending, since: c.Now}
	if observed := c.Exposures.Get(exposure.Namespace, exposure.Name); observed != nil {
		standing.since = observed.CreationTimestamp.Time
	}
	if exposure.Spec.Offer == nil {
		standing.readRoute(c.EgressRoutes[names.EgressService(c.Object.Namespace, c.Object.Name)], c.Object)
	} else {
		standing.readVIPService(c.VIPServices[exposure.Spec.Offer.Hostname], c.Object)
	}
	return standing
}

func (s *Standing) readRoute(route *v1alpha1.EgressRoute, claimant *metav1.ObjectMeta) {
	if s.Unanswered = route == nil || route.Spec.Holder.UID != claimant.UID; !s.Unanswered {
		s.Route, s.Problem = route, route.Spec.Problem
	}
}

func (s *Standing) readVIPService(service *v1alpha1.VIPService, claimant *metav1.ObjectMeta) {
	if service == nil {
		s.Unanswered = true
		return
	}
	report, ready := service.Report(), meta.FindStatusCondition(service.Status.Conditions, v1alpha1.ConditionReady)
	if refusal, refused := report.Refused[claimant.UID]; refused {
		s.Problem = &refusal
		return
	}
	if service.DeletionTimestamp != nil {
		if stuck := releaseProblem(service); stuck != nil {
			s.Problem = stuck
		}
		return
	}
	if service.Spec.Holder.UID != claimant.UID || service.Spec.Phase != v1alpha1.PhaseBound {
		s.Unanswered = true
		return
	}

	s.Held, s.Report = service, report
	switch {
	case ready == nil || slices.Contains(leftBehind, ready.Reason):
	case ready.Status == metav1.ConditionTrue:
		s.Problem = nil
	default:
		s.Problem, s.since = &v1alpha1.Problem{Reason: ready.Reason, Message: ready.Message}, ready.LastTransitionTime.Time
	}
}

// leftBehind are the reasons that a VIPService just bound still has from before.
var leftBehind = []string{reasons.Unbound, reasons.Draining, reasons.Retained, reasons.PolicyDenied}

// releaseProblem says what keeps a terminating VIPService from going, or returns nil.
func releaseProblem(service *v1alpha1.VIPService) *v1alpha1.Problem {
	ready := meta.FindStatusCondition(service.Status.Conditions, v1alpha1.ConditionReady)
	if service.DeletionTimestamp == nil || ready == nil ||
		(ready.Reason != reasons.APIUnavailable && ready.Reason != reasons.APIRefused) {
		return nil
	}
	return v1alpha1.Problemf(ready.Reason, "hostname %q cannot be released yet: %s", service.Name, ready.Message)
}
