package vipservice

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/rs/zerolog"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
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
	// longestRest, in drift intervals, bounds the growing pause after a refusal to make a Tailscale Service.
	longestRest = 6
	// postponement is how long a routine check gives way to a change of backends.
	postponement = time.Second
)

// registrar calls the Tailscale API for a name when its settings change, and
// otherwise only on a schedule.
type registrar struct {
	driftInterval time.Duration
	now           func() time.Time
	log           zerolog.Logger
	checks        *checks
	// releasedAt is when this process last gave up a Tailscale Service, which may have made room under a quota.
	releasedAt atomic.Pointer[time.Time]
}

func newRegistrar(driftInterval time.Duration, now func() time.Time, log zerolog.Logger) *registrar {
	return &registrar{driftInterval: driftInterval, now: now, log: log, checks: newChecks(now, (longestRest+2)*driftInterval)}
}

// register returns a name's registration, and the time until it is next due. If
// the answer is urgent, a routine check is put off: the API might hold it up.
func (r *registrar) register(
	ctx context.Context, api tailnet.API, service *v1alpha1.VIPService, owner vipsvc.Owner, urgent bool,
) (v1alpha1.Registration, time.Duration) {
	last := r.checks.last(service, r.now())
	want := wanted(service, last.result, owner)
	isDue := func(due time.Time) bool { return !urgent && !r.now().Before(due) }

	if last.result.Failure == nil && describes(&last.result, digestOf(want)) {
		ctx = tailnet.Routine(ctx)
	}

	// The list of lost clusters is new only to a process that has just started.
	evicts := last.answered.IsZero() && slices.ContainsFunc(slices.Concat(last.result.CoOwners, last.result.Duplicates),
		func(id string) bool { return slices.Contains(owner.Lost, id) })
	if !describes(&last.result, digestOf(want)) || evicts || isDue(r.due(service.Name, last)) {
		last = r.checks.remember(service, r.claim(ctx, api, service.Spec.Tailnet, want, last), r.now())
	}
	due := r.due(service.Name, last)

	if isHosted(service, last.result) {
		if isDue(r.hostsDue(service, last)) {
			last = r.checks.remember(service, r.readHosts(ctx, api, service, last), r.now())
		}
		due = slices.MinFunc([]time.Time{due, r.hostsDue(service, last)}, time.Time.Compare)
	}
	if wait := due.Sub(r.now()); wait > 0 {
		return last.result, wait
	}
	return last.result, postponement
}

func (r *registrar) claim(ctx context.Context, api tailnet.API, tailnetName string, want vipsvc.Want, last check) check {
	outcome, err := vipsvc.Claim(ctx, tailnet.ServiceCalls{API: api}, want)
	heldBack := tailnet.IsHeldBack(err)
	if err != nil && !heldBack && !errors.Is(err, tailnet.ErrNoServices) {
		r.log.Warn().Err(err).Str("hostname", names.Hostname(want.Name)).Msg("cannot claim the Tailscale Service")
	} else if outcome.Wrote {
		r.log.Info().Str("hostname", names.Hostname(want.Name)).Msg("wrote the Tailscale Service")
	}

	next := last
	next.at, next.result = r.now(), registration(last.result, tailnetName, want, outcome, err)
	if !describes(&last.result, digestOf(want)) || !errors.Is(err, vipsvc.ErrNotCreated) {
		next.refusals = 0
	}
	if errors.Is(err, vipsvc.ErrNotCreated) {
		next.refusals++
	}
	switch {
	case err == nil:
		next.unsure = outcome.Wrote && len(outcome.CoOwners)+len(outcome.Duplicates) > 0
	case next.result.Failure != nil:
		next.unsure = false // The failure itself sets the pace, for every replica alike.
	case !heldBack:
		// A drift check that was held back just misses its turn, so an outage adds no syncs.
		next.unsure = true
	}
	return next
}

func (r *registrar) due(hostname string, last check) time.Time {
	pace := r.driftInterval
	switch failure := last.result.Failure; {
	case last.unsure,
		failure != nil && (failure.Reason == reasons.APIUnavailable || strings.HasPrefix(failure.Message, reasons.WrongCredentials)):
		pace = min(pace, soon)
	case failure != nil:
		pace = min(pace, slowly)
	}
	if released := r.releasedAt.Load(); last.refusals > 1 && last.result.Failure != nil && (released == nil || released.Before(last.at)) {
		rest := min(pace<<min(last.refusals-2, 16), longestRest*r.driftInterval)
		return nextTurn(hostname, last.at.Add(rest), pace)
	}
	return nextTurn(hostname, last.at, pace)
}
