package claim

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// Status is one claim and what has become of it.
type Status struct {
	Exposure *v1alpha1.Exposure
	// VIPService is the hostname's, if this claim holds it.
	VIPService *v1alpha1.VIPService
	// Report is the binder's report on VIPService.
	Report v1alpha1.Report
	// Part is set if the name's paths come from several Ingresses.
	Part *v1alpha1.Part
	// Route is the answer to an egress claim.
	Route *v1alpha1.EgressRoute
	// Proxy is the answer to a claim of a device.
	Proxy *v1alpha1.DedicatedProxy
	// Unanswered says that the binder has neither bound nor refused the claim.
	Unanswered bool
	// Problem is why the claim is not served as asked, and since is when it began.
	Problem *v1alpha1.Problem
	since   time.Time
}

// Served reports whether some replica answers for the name, and the tailnet allows that.
func (s *Status) Served() bool {
	return s.VIPService != nil && len(s.VIPService.Status.Addresses) > 0 && len(s.Report.ServedBy) > 0 &&
		s.VIPService.Status.Approval != v1alpha1.ApprovalPending
}

var pending = v1alpha1.Problemf(reasons.Pending,
	"the claim has not been answered yet; if this lasts, ask an administrator to run: syncer doctor")

func (s *Source) status(exposure *v1alpha1.Exposure) *Status {
	status := &Status{Exposure: exposure, Problem: pending, since: s.Now}
	if observed := s.Exposures.Get(exposure.Namespace, exposure.Name); observed != nil {
		status.since = observed.CreationTimestamp.Time
	}
	switch {
	case exposure.Spec.Device != nil:
		status.readProxy(s.proxy())
	case exposure.Spec.Offer == nil:
		status.readRoute(s.EgressRoutes[names.EgressService(s.Object.Namespace, s.Object.Name)], s.Object)
	default:
		status.readVIPService(s.VIPServices[exposure.Spec.Offer.Hostname], s.Object)
	}
	return status
}

func (s *Status) readRoute(route *v1alpha1.EgressRoute, source *metav1.ObjectMeta) {
	if s.Unanswered = route == nil || route.Spec.Holder.UID != source.UID; !s.Unanswered {
		s.Route, s.Problem = route, route.Spec.Problem
	}
}

func (s *Status) readVIPService(service *v1alpha1.VIPService, source *metav1.ObjectMeta) {
	if service == nil {
		s.Unanswered = true
		return
	}
	report, ready := service.Report(), meta.FindStatusCondition(service.Status.Conditions, v1alpha1.ConditionReady)
	if refusal, refused := report.Refused[source.UID]; refused {
		s.Problem = &refusal
		return
	}
	if service.DeletionTimestamp != nil {
		if stuck := releaseProblem(service); stuck != nil {
			s.Problem = stuck
		}
		return
	}
	if !service.Spec.IsFor(source.UID) || service.Spec.Phase != v1alpha1.PhaseBound {
		s.Unanswered = true
		return
	}

	s.VIPService, s.Report, s.Part = service, report, service.Spec.PartOf(source.UID)
	switch {
	case ready == nil || reasons.Of(ready.Reason).Unheld:
		// The condition is missing, or dates from before the hostname was bound, or repeats the refusal of a move.
		s.Problem = cmp.Or(report.Problem, s.Problem)
	case ready.Status == metav1.ConditionTrue:
		s.Problem = nil
	default:
		s.Problem, s.since = &v1alpha1.Problem{Reason: ready.Reason, Message: ready.Message}, ready.LastTransitionTime.Time
	}
}

// releaseProblem says what keeps a terminating VIPService from going, or returns nil.
func releaseProblem(service *v1alpha1.VIPService) *v1alpha1.Problem {
	ready := meta.FindStatusCondition(service.Status.Conditions, v1alpha1.ConditionReady)
	if service.DeletionTimestamp == nil || ready == nil ||
		!slices.Contains([]string{reasons.APIUnavailable, reasons.APIRefused, reasons.DuplicateOperatorID}, ready.Reason) {
		return nil
	}
	return v1alpha1.Problemf(ready.Reason, "hostname %q cannot be released yet: %s", service.Name, ready.Message)
}
