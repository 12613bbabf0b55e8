package vipservice

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/internal/tailnetpolicy"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/tailnets"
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
func registration(
	known v1alpha1.Registration, tailnetName string, want vipsvc.Want, outcome vipsvc.Outcome, err error,
) v1alpha1.Registration {
	digest := digestOf(want)
	if err == nil {
		next := v1alpha1.Registration{
			Addresses: outcome.Addresses, OperatorID: want.Owner.ID, CoOwners: outcome.CoOwners, Duplicates: outcome.Duplicates,
			Applied: digest, Approval: known.Approval, MissingPorts: missingPorts(want, outcome),
		}
		next.Conflict = disagreement(want, outcome, next.MissingPorts)
		return next
	}

	next := known
	if outcome.State != vipsvc.Unknown {
		next.Addresses, next.CoOwners, next.Duplicates = outcome.Addresses, outcome.CoOwners, outcome.Duplicates
	}
	if len(next.Addresses) == 0 {
		next.Conflict, next.MissingPorts, next.Approval = nil, nil, ""
	}
	learned := errors.Is(err, vipsvc.ErrForeign) || outcome.State != vipsvc.Unknown && errors.Is(err, vipsvc.ErrRefused)
	if known.Failure == nil && known.Applied == digest && len(next.Addresses) > 0 && !learned {
		return next // A drift check that fails says nothing about the service.
	}
	next.Attempted, next.Failure = digest, failure(tailnetName, want, err)
	return next
}

func failure(tailnetName string, want vipsvc.Want, err error) *v1alpha1.Problem {
	switch {
	case errors.Is(err, vipsvc.ErrForeign):
		return v1alpha1.Problemf(reasons.InvalidTailscaleService, "%v", err)
	case errors.Is(err, vipsvc.ErrNameTaken):
		return v1alpha1.Problemf(reasons.DeviceHasName,
			"a device of the tailnet has the name %s; choose another hostname, "+
				"or have an administrator rename or remove it on the Machines page of the admin console",
			names.Hostname(want.Name))
	case tailnet.IsCredentials(err):
		return rejected(tailnetName)
	case errors.Is(err, tailnet.ErrNoServices):
		return tailnets.NoServices
	case errors.Is(err, vipsvc.ErrNotCreated):
		advice := "check that the tailnet's plan has room for another Tailscale Service, that no device has the name, and that the syncer's " +
			"credentials may use the tags " + strings.Join(want.Tags, ", ")
		if tailnet.IsTagRefusal(err) {
			advice = tailnetpolicy.HowToOwn(want.Tags)
		}
		return v1alpha1.Problemf(reasons.APIRefused,
			"%v; %s. It is tried less and less often; to try now, an administrator can run: kubectl delete vipservice %s",
			err, advice, names.Hostname(want.Name))
	case tailnet.IsTagRefusal(err):
		return v1alpha1.Problemf(reasons.APIRefused, "%v; %s", err, tailnetpolicy.HowToOwn(want.Tags))
	case errors.Is(err, vipsvc.ErrRefused):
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

func rejected(tailnetName string) *v1alpha1.Problem {
	reporter := "binder"
	if tailnetName != "" {
		reporter = "tailnet " + tailnetName
	}
	return v1alpha1.Problemf(reasons.APIRefused,
		"%s; ask an administrator to run: kubectl describe %s", reasons.WrongCredentials, reporter)
}

// missingPorts returns the listed ports that we do not serve. The tailnet sends
// no traffic at all to a host that lacks one.
func missingPorts(want vipsvc.Want, outcome vipsvc.Outcome) (missing []string) {
	for _, port := range outcome.Ports {
		if port != anyPort && !slices.Contains(want.Ports, port) {
			missing = append(missing, port)
		}
	}
	return missing
}

// disagreement says how a shared service's tags and ports differ from ours, if they do.
func disagreement(want vipsvc.Want, outcome vipsvc.Outcome, missing []string) *v1alpha1.Problem {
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
	if len(missing) > 0 {
		parts = append(parts, "so this cluster, which lacks "+strings.Join(missing, ", ")+", gets no traffic")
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
