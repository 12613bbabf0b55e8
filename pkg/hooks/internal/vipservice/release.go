package vipservice

import (
	"context"
	"errors"
	"net/http"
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
func (c controller) release(
	ctx context.Context, request *request, home *v1alpha1.Home, status *v1alpha1.VIPServiceStatus, response *webhook.Response,
) *v1alpha1.Problem {
	service := request.Parent
	if status.LeftAt != nil {
		if wait := status.LeftAt.Add(afterLeaving).Sub(c.now()); wait > 0 {
			response.ResyncWithin(wait)
			return releasing
		}
	}

	log := c.registrar.log.With().Str("hostname", service.Name).Logger()
	member := wanted(service, status.Registration, c.owner(service, home)).Membership()
	outcome, err := vipsvc.Release(ctx, tailnet.ServiceCalls{API: c.api(request, home)}, member)
	switch {
	case nothingToRelease(service, err):
		log.Info().Err(err).Msg("the name never had an address, so there is no Tailscale Service to release")
		response.Finalized = true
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
		if outcome.Wrote {
			c.registrar.releasedAt.Store(new(c.now()))
		}
		response.Finalized = true
	}
	return releasing
}

// nothingToRelease reports whether a deletion may go on although every call about Tailscale Services gets a 404. A tailnet
// that has the name answers so too if the credentials have lost their scope, so the name must never have had an address.
func nothingToRelease(service *v1alpha1.VIPService, err error) bool {
	if status := &service.Status; status.Applied != "" || len(status.Addresses) > 0 || isIssued(status.Certificate) {
		return false
	}
	if errors.Is(err, tailnet.ErrNoServices) {
		return true
	}
	// The status of an inherited VIPService does not go back far enough to tell.
	answer, answered := errors.AsType[*tailnet.Error](err)
	return answered && answer.Status == http.StatusNotFound && !service.Spec.Inherited
}

func releaseFailure(tailnetName string, err error) *v1alpha1.Problem {
	switch {
	case errors.Is(err, vipsvc.ErrWaiting):
		return v1alpha1.Problemf(reasons.DuplicateOperatorID, "%v; if that cluster is gone, name it in --lost-clusters to go on at once", err)
	case tailnet.IsCredentials(err):
		return rejected(tailnetName)
	case errors.Is(err, tailnet.ErrNoServices):
		return v1alpha1.Problemf(reasons.APIRefused, "%v, yet the name has had an address; check the login server and the scope services, "+
			"or remove the VIPService's finalizer if that tailnet is gone", tailnet.ErrNoServices)
	case errors.Is(err, vipsvc.ErrRefused):
		return v1alpha1.Problemf(reasons.APIRefused, "%v; the name is released once the syncer's credentials may manage it", err)
	default:
		return unavailable
	}
}
