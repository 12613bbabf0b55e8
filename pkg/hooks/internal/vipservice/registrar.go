package vipservice

import (
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"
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
)

// registrar calls the Tailscale API for a name when its settings change, and
// otherwise only on a schedule.
type registrar struct {
	api           tailnet.API
	driftInterval time.Duration
	now           func() time.Time
	log           zerolog.Logger
	visits        *visits
}

func newRegistrar(api tailnet.API, driftInterval time.Duration, now func() time.Time, log zerolog.Logger) *registrar {
	return &registrar{api, driftInterval, now, log, newVisits(now(), 2*driftInterval)}
}

// register returns a name's registration, and the time until it is next due.
func (r *registrar) register(ctx context.Context, service *v1alpha1.VIPService, operatorID string) (v1alpha1.Registration, time.Duration) {
	want := wanted(&service.Spec, operatorID)
	digest := digestOf(want)
	last := r.visits.last(service, r.now())

	if !describes(&last.result, digest) || !r.now().Before(r.due(service.Name, last)) {
		known := last.result
		want.FormerOperatorID = known.OperatorID
		want.Edited = known.Applied != "" && known.Applied != digest
		outcome, err := vipsvc.Claim(ctx, r.api, want)
		r.record(service.Name, outcome, err)

		last = visit{at: r.now(), basis: service.Status.Registration, result: registration(known, want, outcome, err)}
		last.unsure = (err != nil && last.result.Failure == nil) || (outcome.Wrote && len(outcome.CoOwners) > 0)
		r.visits.remember(service.UID, last)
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

func (r *registrar) due(hostname string, last visit) time.Time {
	pace := r.driftInterval
	switch failure := last.result.Failure; {
	case last.unsure || (failure != nil && failure.Reason == reasons.APIUnavailable):
		pace = min(pace, soon)
	case failure != nil:
		pace = min(pace, slowly)
	}
	return nextTurn(hostname, last.at, pace)
}

// describes reports whether a registration is the outcome of asking for these settings.
func describes(known *v1alpha1.Registration, digest string) bool {
	if known.Failure != nil {
		return known.Attempted == digest
	}
	return known.Applied == digest
}

// registration returns what is known after a call. Only word from the API that
// we are not an owner takes the addresses away, and with them the service.
func registration(known v1alpha1.Registration, want vipsvc.Want, outcome vipsvc.Outcome, err error) v1alpha1.Registration {
	digest := digestOf(want)
	if err == nil {
		next := v1alpha1.Registration{Addresses: outcome.Addresses, OperatorID: want.OperatorID, CoOwners: outcome.CoOwners, Applied: digest}
		if outcome.Disagreement != "" {
			next.Conflict = v1alpha1.Problemf(reasons.OwnersDisagree, "%s", outcome.Disagreement)
		}
		return next
	}

	_, foreign := errors.AsType[*vipsvc.ForeignError](err)
	answer, _ := errors.AsType[*tailnet.Error](err)
	next := known
	switch {
	case foreign || (answer != nil && answer.Status == http.StatusBadRequest):
		next.Addresses, next.CoOwners = outcome.Addresses, outcome.CoOwners
	case known.Failure == nil && known.Applied == digest:
		return known // A drift check that fails says nothing about the service.
	}
	next.Attempted, next.Failure = digest, failure(want, err)
	return next
}

func failure(want vipsvc.Want, err error) *v1alpha1.Problem {
	if foreign, ok := errors.AsType[*vipsvc.ForeignError](err); ok {
		return v1alpha1.Problemf(reasons.InvalidTailscaleService, "%v", foreign)
	}
	if tailnet.IsRefused(err) {
		return v1alpha1.Problemf(reasons.APIRefused,
			"%v; check that no device has the name %s, and that the syncer's credentials may manage services with the tags %s",
			err, names.Hostname(want.Name), strings.Join(want.Tags, ", "))
	}
	return unavailable
}

// unavailable quotes no error, as each new wording would be another write.
var unavailable = v1alpha1.Problemf(reasons.APIUnavailable,
	"the Tailscale API is not answering; the syncer keeps trying, and its log has the error")

func wanted(spec *v1alpha1.VIPServiceSpec, operatorID string) vipsvc.Want {
	want := vipsvc.Want{
		Name:       names.TailscaleService(spec.Offer.Hostname),
		OperatorID: operatorID,
		Tags:       spec.Offer.Tags,
		Ports:      tailnetPorts(&spec.Offer),
		Exclusive:  spec.Offer.Exclusive,
	}
	if want.Exclusive {
		want.Holder = spec.Holder
	}
	return want
}

// tailnetPorts lists the ports that a host must serve to be given traffic.
func tailnetPorts(offer *v1alpha1.Offer) []string {
	var ports []string
	if offer.APIServer || (offer.Web != nil && offer.Web.HTTPS) {
		ports = append(ports, "tcp:443")
	}
	if offer.Web != nil && offer.Web.HTTP != "" {
		ports = append(ports, "tcp:80")
	}
	if offer.Stream != nil && offer.Stream.Forward {
		for _, port := range offer.Stream.TCPPorts() {
			ports = append(ports, "tcp:"+strconv.Itoa(int(port.Number)))
		}
	}
	if len(ports) == 0 {
		return []string{"do-not-validate"}
	}
	return ports
}

func digestOf(want vipsvc.Want) string {
	return names.Digest(12, want.OperatorID, strings.Join(want.Tags, ","), strings.Join(want.Ports, ","), string(want.Holder.UID))
}
