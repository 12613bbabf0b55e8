package vipsvc

import (
	"context"
	"fmt"
	"time"

	tailscale "tailscale.com/client/tailscale/v2"
)

// Release takes the caller off a Tailscale Service, and deletes it if no other
// owner is left. Without an error, the state is [Absent] if the service is gone, and
// [Foreign] if it stays for others. A service whose owners cannot be read is left alone.
//
// While another [Instance] may be using the caller's operator ID, the error is [ErrWaiting].
func Release(ctx context.Context, api API, member Membership) (Outcome, error) {
	if err := member.validate(); err != nil {
		return Outcome{}, err
	}
	current, err := read(ctx, api, member.Name, true)
	wrote := false
	for writes := 0; err == nil; writes++ {
		plan := planRelease(current.service, member)
		plan.outcome.Wrote = wrote
		switch {
		case plan.remove:
			deleted, err := remove(ctx, api, member.Name)
			if err != nil {
				return Outcome{Wrote: wrote}, err
			}
			return Outcome{State: Absent, Wrote: wrote || deleted}, nil
		case plan.put == nil:
			return plan.outcome, plan.err
		case writes == maxWrites:
			return plan.outcome, notKept(member.Name)
		}
		var changed bool
		current, changed, err = replace(ctx, api, current.service, *plan.put)
		wrote = wrote || changed
	}
	return Outcome{Wrote: wrote}, err
}

// planRelease leaves a service alone if its owners cannot be read: another may be
// among them, and waiting for a repair could take for ever.
func planRelease(service *tailscale.Service, member Membership) plan {
	if service == nil {
		return plan{outcome: Outcome{State: Absent}}
	}
	found, err := ownershipOf(*service, member)
	switch {
	case err != nil || !found.owned():
		return plan{outcome: Outcome{State: Foreign}}
	case len(found.copies) > 0:
		return planHandover(*service, found)
	case len(found.others) == 0:
		return plan{remove: true}
	default:
		return plan{outcome: found.outcome(*service), put: new(found.without(*service))}
	}
}

// planHandover leaves the owner entry to another instance, once one has shown that it runs.
func planHandover(service tailscale.Service, found ownership) plan {
	next := plan{outcome: Outcome{State: Foreign}}
	copies := ask(found.copies, found.self)
	if len(running(copies, found.self)) == 0 {
		next.outcome = found.outcome(service)
		next.err = kindError{fmt.Errorf("%s is kept until %s, unless %s, which had the operator ID %s, answers sooner",
			service.Name, copies[0].AnswerBy.Format(time.RFC3339), copies[0], copies[0].OperatorID), ErrWaiting}
	}
	if updated, changed := withInstances(service, append(copies, found.strangers...)); changed {
		next.put = &updated
	}
	return next
}
