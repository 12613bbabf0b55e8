package vipsvc

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	tailscale "tailscale.com/client/tailscale/v2"
)

// Claim makes the caller an owner of a Tailscale Service, and creates it if need
// be. A sole owner also puts back the tags and ports. Claim never deletes.
//
// If a shared service is wanted exclusively, the first owner listed keeps it and
// a later one takes its entry off. Both get [ErrForeign].
//
// The package's documentation says what to store of the outcome, and when to call again.
func Claim(ctx context.Context, api API, want Want) (Outcome, error) {
	if err := want.Membership().validate(); err != nil {
		return Outcome{}, err
	}
	// A 404 for a new name needs no checking: the API refuses to create a service that exists.
	current, err := read(ctx, api, want.Name, len(want.KnownAddresses) > 0)
	if err != nil {
		return Outcome{}, err
	}
	wrote := false
	for writes := 0; ; writes++ {
		plan := planClaim(current, want)
		plan.outcome.Wrote = wrote
		switch {
		case plan.put == nil || wrote && plan.listed:
			return plan.outcome, plan.err
		case writes == maxWrites:
			return plan.outcome, notKept(want.Name)
		}
		var changed bool
		current, changed, err = replace(ctx, api, current.service, *plan.put)
		wrote = wrote || changed
		if err != nil {
			plan.outcome.Wrote = wrote
			return plan.outcome, err
		}
	}
}

// plan is what a claim or a release makes of a service as it was read.
type plan struct {
	// outcome describes the service as it stands, and err goes with it.
	outcome Outcome
	err     error
	// listed says that the owners and instances are as a claim would have them.
	listed bool
	// put is the service to write, if it has to change.
	put    *tailscale.Service
	remove bool
}

func planClaim(current reading, want Want) plan {
	if current.service == nil {
		return planCreation(current, want)
	}
	service := *current.service
	found, err := ownershipOf(service, want.Membership())
	if err != nil {
		return planUnreadable(service, want, err)
	}

	if want.KeepShared && found.owned() && len(found.others) > 0 && found.ours[0].resource == nil {
		want.Exclusive = nil
	}
	next := plan{outcome: found.outcome(service), err: want.checkOwners(found)}
	if next.err != nil {
		if found.owned() && !found.first {
			next.put = new(found.without(service))
		} else if !found.owned() && found.own != nil {
			// The caller has changed its ID, and its record would make it a duplicate for ever.
			updated, _ := withInstances(service, found.strangers)
			next.put = &updated
		}
		return next
	}

	updated, changed := found.with(service, want)
	next.listed = !changed
	differs := !slices.Equal(asSet(service.Tags), asSet(want.Tags)) || !slices.Equal(asSet(service.Ports), asSet(want.Ports))
	if differs && (!found.shared() || found.owned() && want.Overwrite) {
		updated.Tags, updated.Ports, changed = asSet(want.Tags), asSet(want.Ports), true
	}
	if changed {
		next.put = &updated
	}
	if original := found.original(); want.Exclusive != nil && original != "" {
		next.outcome = Outcome{State: Foreign}
		next.err = want.foreign("is served by the cluster %s, which has this cluster's operator ID; "+
			"give this cluster an ID of its own, and another hostname", original)
	}
	return next
}

func planCreation(current reading, want Want) plan {
	next := plan{err: current.obstacle}
	if current.proven {
		next.outcome.State = Absent
	}
	if next.err == nil {
		fresh := tailscale.Service{Name: want.Name, Comment: want.Comment, Tags: asSet(want.Tags), Ports: asSet(want.Ports)}
		fresh, _ = ownership{}.with(fresh, want)
		next.put = &fresh
	}
	return next
}

// planUnreadable never overwrites a list of owners that it cannot read. If the service has the
// known addresses, the caller may still be on that list, so the state stays Unknown.
func planUnreadable(service tailscale.Service, want Want, cause error) plan {
	next := plan{err: want.foreign("has owners that cannot be read, as %v; "+
		"have an administrator repair or delete it in the admin console", cause)}
	if !want.Membership().knows(service) {
		next.outcome.State = Foreign
	}
	return next
}

func (w Want) checkOwners(found ownership) error {
	exclusive := slices.IndexFunc(found.others, func(o entry) bool { return o.resource != nil })
	switch {
	case !found.owned() && len(found.others) == 0:
		return w.foreign("exists and no operator owns it; choose another hostname, or have an administrator delete it in the admin console")
	case exclusive >= 0:
		holder := found.others[exclusive]
		return w.foreign("is held exclusively by %.63s %.253s of %s; choose another hostname, or ask to share it in every cluster",
			holder.resource.Kind, holder.resource.Name, describe([]entry{holder}))
	case w.Exclusive != nil && len(found.others) > 0:
		return w.foreign("is also served by %s, and this claim is exclusive; choose another hostname, or ask to share it in every cluster",
			describe(found.others))
	default:
		return nil
	}
}

func (w Want) foreign(format string, args ...any) error {
	return kindError{errors.New("the Tailscale Service " + w.Name + " " + fmt.Sprintf(format, args...)), ErrForeign}
}

func describe(owners []entry) string {
	switch ids := operatorIDs(owners); len(ids) {
	case 0:
		return "an unnamed operator"
	case 1:
		return "operator " + ids[0]
	default:
		return "operators " + strings.Join(ids, ", ")
	}
}
