package doctor

import (
	"context"
	"strings"

	"github.com/tailsyncer/tailsyncer/internal/tailnet/contract"
)

// checkAPI tries what the syncer assumes of the Tailscale API. It is the one check that writes.
func (e *examination) checkAPI(ctx context.Context, found *notes) error {
	switch {
	case e.options.CheckAPI == nil:
		return nil
	case !e.tailnetListed:
		return errNoTailnet
	}
	plan := contract.NewPlan(e.syncer.DefaultTags)
	e.options.CheckAPI(plan)
	results, leftovers := contract.Run(ctx, e.api, plan)

	count := map[contract.Verdict]int{}
	for _, result := range results {
		switch count[result.Verdict]++; result.Verdict {
		case contract.Holds:
			found.add(OK, "", "%s", result.Assumption)
		case contract.Broken:
			found.add(Problem, "Unless the message points to the credentials or the tags, report this line to the tailsyncer project.",
				"it is assumed that %s, but: %s", result.Assumption, oneLine(result.Err))
		}
	}
	if count[contract.Lacking] > 0 {
		found.add(OK, "", "the server has no Tailscale Services, so %d checks do not apply", count[contract.Lacking])
	}
	if count[contract.Untried] > 0 {
		found.add(OK, "", "%d checks were not made: they need a device, a login, a second OAuth client or an earlier check",
			count[contract.Untried])
	}
	if leftovers != nil {
		found.add(Problem, "Delete it in the admin console.", "%s", oneLine(leftovers))
	} else {
		found.add(OK, "", "nothing that the checks made is left")
	}
	return nil
}

func oneLine(err error) string { return strings.ReplaceAll(err.Error(), "\n", "; ") }
