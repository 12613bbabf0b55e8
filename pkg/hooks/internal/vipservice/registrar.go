package vipservice

import (
	"context"
	"time"

	"github.com/rs/zerolog"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/pkg/vipsvc"
)

const (
	// soon is the pace of retries while the API is unwell, and of the second look
	// at a shared Tailscale Service that we wrote.
	soon = 20 * time.Second
	// slowly is the pace of retries that wait for a person.
	slowly = 2 * time.Minute
)

// registrar calls the Tailscale API for a name when its settings change, and
// otherwise only on a schedule.
type registrar struct {
	api           vipsvc.API
	driftInterval time.Duration
	now           func() time.Time
	log           zerolog.Logger
	checks        *checks
}

func newRegistrar(api tailnet.API, driftInterval time.Duration, now func() time.Time, log zerolog.Logger) *registrar {
	return &registrar{tailnet.ServiceCalls{API: api}, driftInterval, now, log, newChecks(now(), 2*driftInterval)}
}

// register returns a name's registration, and the time until it is next due.
func (r *registrar) register(ctx context.Context, service *v1alpha1.VIPService, operatorID string) (v1alpha1.Registration, time.Duration) {
	last := r.checks.last(service, r.now())
	want := wanted(service, last.result, operatorID)

	if !describes(&last.result, digestOf(want)) || !r.now().Before(r.due(service.Name, last)) {
		outcome, err := vipsvc.Claim(ctx, r.api, want)
		r.record(service.Name, outcome, err)

		last = check{at: r.now(), basis: service.Status.Registration, result: registration(last.result, want, outcome, err)}
		last.unsure = (err != nil && last.result.Failure == nil) || (outcome.Wrote && len(outcome.CoOwners) > 0)
		r.checks.remember(service.UID, last)
	}
	return last.result, r.due(service.Name, last).Sub(r.now())
}

func (r *registrar) record(hostname string, outcome vipsvc.Outcome, err error) {
	if err != nil {
		r.log.Warn().Err(err).Str("hostname", hostname).Msg("cannot claim the Tailscale Service")
	} else if outcome.Wrote {
		r.log.Info().Str("hostname", hostname).Msg("wrote the Tailscale Service")
	}
}

func (r *registrar) due(hostname string, last check) time.Time {
	pace := r.driftInterval
	switch failure := last.result.Failure; {
	case last.unsure || (failure != nil && failure.Reason == reasons.APIUnavailable):
		pace = min(pace, soon)
	case failure != nil:
		pace = min(pace, slowly)
	}
	return nextTurn(hostname, last.at, pace)
}
