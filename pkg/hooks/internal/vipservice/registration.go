package vipservice

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/pkg/vipsvc"
)

// describes reports whether a registration is the outcome of asking for these settings.
func describes(known *v1alpha1.Registration, digest string) bool {
	if known.Failure != nil {
		return known.Attempted == digest
	}
	return known.Applied == digest
}

// registration returns what is known after a claim. Only proof that we are not
// an owner takes the addresses away, and with them the traffic.
func registration(known v1alpha1.Registration, want vipsvc.Want, outcome vipsvc.Outcome, err error) v1alpha1.Registration {
	digest := digestOf(want)
	if err == nil {
		return v1alpha1.Registration{
			Addresses: outcome.Addresses, OperatorID: want.Owner.ID, CoOwners: outcome.CoOwners, Applied: digest,
			Conflict: disagreement(want, outcome),
		}
	}

	next := known
	if outcome.State != vipsvc.Unknown {
		next.Addresses, next.CoOwners = outcome.Addresses, outcome.CoOwners
	}
	learned := errors.Is(err, vipsvc.ErrForeign) || outcome.State != vipsvc.Unknown && errors.Is(err, vipsvc.ErrRefused)
	if known.Failure == nil && known.Applied == digest && len(next.Addresses) > 0 && !learned {
		return next // A drift check that fails says nothing about the service.
	}
	next.Attempted, next.Failure = digest, failure(want, err)
	return next
}

func failure(want vipsvc.Want, err error) *v1alpha1.Problem {
	switch {
	case errors.Is(err, vipsvc.ErrForeign):
		return v1alpha1.Problemf(reasons.InvalidTailscaleService, "%v", err)
	case errors.Is(err, vipsvc.ErrRefused), errors.Is(err, vipsvc.ErrNameTaken):
		return v1alpha1.Problemf(reasons.APIRefused,
			"%v; check that no device has the name %s, and that the syncer's credentials may manage services with the tags %s",
			err, names.Hostname(want.Name), strings.Join(want.Tags, ", "))
	default:
		return unavailable
	}
}

// unavailable quotes no error, as each new wording would be another write.
var unavailable = v1alpha1.Problemf(reasons.APIUnavailable,
	"the Tailscale API is not answering; the syncer keeps trying, and its log has the error")

// disagreement says how a shared service's tags and ports differ from ours, if they do.
func disagreement(want vipsvc.Want, outcome vipsvc.Outcome) *v1alpha1.Problem {
	var parts []string
	compare := func(what string, has, wants []string) {
		if wants = slices.Compact(slices.Sorted(slices.Values(wants))); !slices.Equal(has, wants) {
			parts = append(parts, fmt.Sprintf("%s %v where this cluster wants %v", what, has, wants))
		}
	}
	compare("tags", outcome.Tags, want.Tags)
	compare("ports", outcome.Ports, want.Ports)
	if len(parts) == 0 {
		return nil
	}
	return v1alpha1.Problemf(reasons.OwnersDisagree, "%s is shared with %s and has %s; give every cluster the same settings",
		want.Name, operators(outcome.CoOwners), strings.Join(parts, ", and "))
}

func operators(ids []string) string {
	switch len(ids) {
	case 0:
		return "another cluster"
	case 1:
		return "operator " + ids[0]
	default:
		return "operators " + strings.Join(ids, ", ")
	}
}
