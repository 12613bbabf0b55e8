package vipsvc

import (
	"context"
	"fmt"
	"time"

	tailscale "tailscale.com/client/tailscale/v2"
)

// Release takes the caller off a Tailscale Service, and deletes it if no other
// owner is left. Without an error, the state is [Absent] or [Foreign]. It ignores
// the wanted tags, ports and comment.
func Release(ctx context.Context, api API, want Want) (Outcome, error) {
	if err := want.validate(); err != nil {
		return Outcome{}, err
	}
	current, err := read(ctx, api, want.Name, true)
	wrote := false
	for writes := 0; err == nil; writes++ {
		plan := planRelease(current.service, want)
		plan.outcome.Wrote = wrote
		switch {
		case plan.remove:
			deleted, err := remove(ctx, api, want.Name)
			if err != nil {
				return Outcome{Wrote: wrote}, err
			}
			return Outcome{State: Absent, Wrote: wrote || deleted}, nil
		case plan.put == nil:
			return plan.outcome, plan.err
		case writes == maxWrites:
			return plan.outcome, notKept(want.Name)
		}
		var changed bool
		current, changed, err = replace(ctx, api, current.service, *plan.put)
		wrote = wrote || changed
	}
	return Outcome{Wrote: wrote}, err
}

// planRelease leaves a service alone if its owners cannot be read: another may be
// among them, and waiting for a repair could take for ever.
func planRelease(service *tailscale.Service, want Want) plan {
	if service == nil {
		return plan{outcome: Outcome{State: Absent}}
	}
	found, err := ownershipOf(*service, want)
	switch {
	case err != nil || !found.owned():
		return plan{outcome: Outcome{State: Foreign}}
	case len(found.copies) > 0:
		return planHandover(*service, found, want)
	case len(found.others) == 0:
		return plan{remove: true}
	default:
		return plan{outcome: found.outcome(*service), put: new(found.without(*service))}
	}
}

// planHandover leaves the owner entry to another instance, once one has shown that it runs.
func planHandover(service tailscale.Service, found ownership, want Want) plan {
	self := want.Owner.Instance
	next := plan{outcome: Outcome{State: Foreign}}
	copies := ask(found.copies, self)
	if len(running(copies, self)) == 0 {
		next.outcome = found.outcome(service)
		next.err = kindError{fmt.Errorf("%s is kept until %s, unless %s, which had the operator ID %s, answers sooner",
			want.Name, copies[0].AnswerBy.Format(time.RFC3339), copies[0], copies[0].OperatorID), ErrWaiting}
	}
	if updated, changed := withInstances(service, append(copies, found.strangers...)); changed {
		next.put = &updated
	}
	return next
}
