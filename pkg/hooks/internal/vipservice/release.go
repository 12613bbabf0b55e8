package vipservice

import (
	"context"
	"errors"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/vipsvc"
)

// afterLeaving is how long to wait before checking that we have stayed off a
// shared Tailscale Service. A cluster that left at the same time may have written
// back the list of owners that it read before our write.
const afterLeaving = 10 * time.Second

// release gives up the Tailscale Service, and returns the state of that work.
func (c controller) release(ctx context.Context, service *v1alpha1.VIPService, status *v1alpha1.VIPServiceStatus, response *webhook.Response) *v1alpha1.Problem {
	if status.LeftAt != nil {
		if wait := status.LeftAt.Add(afterLeaving).Sub(c.now()); wait > 0 {
			response.ResyncWithin(wait)
			return releasing
		}
	}

	log := c.registrar.log.With().Str("hostname", service.Name).Logger()
	outcome, err := vipsvc.Release(ctx, c.registrar.api, wanted(service, status.Registration, c.operatorID(service)))
	switch {
	case err != nil:
		log.Warn().Err(err).Msg("cannot release the Tailscale Service")
		response.ResyncWithin(min(soon, c.settings.DriftInterval))
		if errors.Is(err, vipsvc.ErrRefused) {
			return v1alpha1.Problemf(reasons.APIRefused, "%v; the name is released once the syncer's credentials may manage it", err)
		}
		return unavailable
	case outcome.Wrote && outcome.State == vipsvc.Foreign:
		status.LeftAt = new(metav1.NewTime(c.now()))
		response.ResyncWithin(afterLeaving)
	default:
		log.Info().Msg("released the Tailscale Service")
		response.Finalized = true
	}
	return releasing
}
