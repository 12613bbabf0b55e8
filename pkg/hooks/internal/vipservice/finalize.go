package vipservice

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/conditions"
)

var releasing = v1alpha1.Problemf(reasons.Releasing, "the name is being released")

// finalize never returns the TLS Secret, and waits to see it gone, so that the
// name's next holder cannot come by it.
func (c controller) finalize(ctx context.Context, request *request) webhook.Response {
	service := request.Parent
	status, problem := service.Status, releasing
	var response webhook.Response

	switch binder := request.Related.Binders.Get("", v1alpha1.BinderName); {
	case len(request.Children.Secrets) > 0:
	case service.Spec.FQDN == "":
		response.Finalized = true
	case service.NeedsRestoring() && binder != nil && binder.DeletionTimestamp == nil:
		response.Finalized = slices.ContainsFunc(binder.Status.Restoring, func(record v1alpha1.Restoration) bool {
			return record.Hostname == service.Name
		})
	case service.NeedsRestoring() && claimed(service, request.Related.Exposures):
		response.Finalized = true
	default:
		problem = c.release(ctx, service, &status, &response)
	}

	if response.Finalized {
		c.registrar.checks.forget(service.UID)
	}
	status.Conditions = conditions.Merge(status.Conditions, service.Generation, c.now(), conditions.False(v1alpha1.ConditionReady, problem))
	response.Status = status
	return response
}

func claimed(service *v1alpha1.VIPService, exposures webhook.Set[v1alpha1.Exposure]) bool {
	for _, exposure := range exposures {
		if offer := exposure.Spec.Offer; offer != nil && offer.Hostname == service.Name && metav1.GetControllerOfNoCopy(exposure) != nil {
			return true
		}
	}
	return false
}
