package vipservice

import (
	"context"
	"errors"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/vipsvc"
)

// afterLeaving is how long to wait before checking that we have stayed off a
// shared Tailscale Service. A cluster that left at the same time may have written
// back the list of owners that it read before our write.
const afterLeaving = 10 * time.Second

// release gives up the Tailscale Service, and returns the state of that work.
func (c controller) release(ctx context.Context, request *request, status *v1alpha1.VIPServiceStatus, response *webhook.Response) *v1alpha1.Problem {
	service := request.Parent
	if status.LeftAt != nil {
		if wait := status.LeftAt.Add(afterLeaving).Sub(c.now()); wait > 0 {
			response.ResyncWithin(wait)
			return releasing
		}
	}

	log := c.registrar.log.With().Str("hostname", service.Name).Logger()
	outcome, err := vipsvc.Release(ctx, tailnet.ServiceCalls{API: c.api(request)}, wanted(service, status.Registration, c.owner(request)))
	switch {
	case err != nil:
		if !tailnet.IsHeldBack(err) {
			log.Warn().Err(err).Msg("cannot release the Tailscale Service")
		}
		response.ResyncWithin(min(soon, c.settings.DriftInterval))
		return releaseFailure(service.Spec.Tailnet, err)
	case outcome.Wrote && outcome.State == vipsvc.Foreign:
		status.LeftAt = new(metav1.NewTime(c.now()))
		response.ResyncWithin(afterLeaving)
	default:
		log.Info().Msg("released the Tailscale Service")
		response.Finalized = true
	}
	return releasing
}

func releaseFailure(tailnetName string, err error) *v1alpha1.Problem {
	switch {
	case errors.Is(err, vipsvc.ErrWaiting):
		return v1alpha1.Problemf(reasons.DuplicateOperatorID, "%v; if that cluster is gone, name it in --lost-clusters to go on at once", err)
	case tailnet.IsCredentials(err):
		return rejected(tailnetName)
	case errors.Is(err, vipsvc.ErrRefused):
		return v1alpha1.Problemf(reasons.APIRefused, "%v; the name is released once the syncer's credentials may manage it", err)
	default:
		return unavailable
	}
}
