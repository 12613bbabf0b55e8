package vipservice

import (
	"context"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/conditions"
	"github.com/tailsyncer/tailsyncer/pkg/vipsvc"
)

// afterLeaving is how long to wait before checking that we have stayed off a
// shared Tailscale Service. A cluster that left at the same time may have written
// back the list of owners that it read before our write.
const afterLeaving = 10 * time.Second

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
		c.registrar.visits.forget(service.UID)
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

// release gives up the Tailscale Service, and returns the state of that work.
func (c controller) release(ctx context.Context, service *v1alpha1.VIPService, status *v1alpha1.VIPServiceStatus, response *webhook.Response) *v1alpha1.Problem {
	if status.LeftAt != nil {
		if wait := status.LeftAt.Add(afterLeaving).Sub(c.now()); wait > 0 {
			response.ResyncWithin(wait)
			return releasing
		}
	}

	log := c.registrar.log.With().Str("hostname", service.Name).Logger()
	leftShared, err := vipsvc.Release(ctx, c.registrar.api, names.TailscaleService(service.Name), c.operatorID(service), status.OperatorID)
	switch {
	case err != nil:
		log.Warn().Err(err).Msg("cannot release the Tailscale Service")
		response.ResyncWithin(min(soon, c.settings.DriftInterval))
		if tailnet.IsRefused(err) {
			return v1alpha1.Problemf(reasons.APIRefused, "%v; the name is released once the syncer's credentials may manage it", err)
		}
		return unavailable
	case leftShared:
		status.LeftAt = new(metav1.NewTime(c.now()))
		response.ResyncWithin(afterLeaving)
	default:
		log.Info().Msg("released the Tailscale Service")
		response.Finalized = true
	}
	return releasing
}
