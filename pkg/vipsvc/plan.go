package vipsvc

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

const comment = "Managed by tailsyncer. Change it in Kubernetes: edits made here are undone."

// claimPlan is what a claim makes of a service as it was read.
type claimPlan struct {
	// outcome describes the service as it stands, and is empty unless we own it.
	outcome Outcome
	// listed says that our owner entry is as it should be.
	listed bool
	// put is the service to write, if it has to change.
	put *tailnet.Service
}

// planClaim decides on a claim. The service is nil if it does not exist.
func planClaim(service *tailnet.Service, want Want) (claimPlan, error) {
	if service == nil {
		fresh := tailnet.Service{Name: want.Name, Comment: comment, Tags: asSet(want.Tags), Ports: asSet(want.Ports)}
		fresh = ownerList{}.withOwners(fresh, want.enter(nil))
		return claimPlan{put: &fresh}, nil
	}
	list, err := readOwners(*service)
	if err != nil {
		return claimPlan{}, want.foreign("has owners that cannot be read, as %v; repair or delete it in the admin console", err)
	}
	ours, others := list.split(want.OperatorID, want.FormerOperatorID)
	owned, shared := len(ours) > 0, len(others) > 0
	difference := want.difference(*service)

	var plan claimPlan
	if owned {
		plan.outcome = Outcome{Addresses: service.Addrs, CoOwners: operatorIDs(others)}
		plan.listed = len(ours) == 1 && ours[0].says(want.OperatorID, want.resource())
		if shared && difference != "" {
			plan.outcome.Disagreement = fmt.Sprintf("%s is shared with %s and has %s; give every cluster the same settings",
				want.Name, describe(others), difference)
		}
	}
	if err := want.mayOwn(owned, others); err != nil {
		return plan, err
	}

	next := *service
	if !plan.listed {
		next = list.withOwners(next, want.enter(list.owners))
		plan.put = &next
	}
	// Among several owners only an edit overwrites. If a mere difference did,
	// two clusters would take turns for ever.
	if difference != "" && (!shared || owned && want.Edited) {
		next.Tags, next.Ports = asSet(want.Tags), asSet(want.Ports)
		plan.put = &next
	}
	return plan, nil
}

func (w Want) mayOwn(owned bool, others []owner) error {
	exclusive := slices.IndexFunc(others, func(o owner) bool { return o.resource != nil })
	switch {
	case !owned && len(others) == 0:
		return w.foreign("exists and no operator owns it; delete it in the admin console, or choose another hostname")
	case exclusive >= 0:
		holder := others[exclusive]
		return w.foreign("is held exclusively by %.63s %.253s of %s; remove that, or choose another hostname",
			holder.resource.Kind, holder.resource.Name, describe([]owner{holder}))
	case w.Exclusive && len(others) > 0:
		return w.foreign("is also served by %s, so it cannot be exclusive; remove it there, or choose another hostname", describe(others))
	default:
		return nil
	}
}

// enter returns the owners with one entry of ours, where our first one was.
func (w Want) enter(owners []owner) []owner {
	isOurs := func(o owner) bool { return o.is(w.OperatorID, w.FormerOperatorID) }
	index, entry := len(owners), owner{}
	if first := slices.IndexFunc(owners, isOurs); first >= 0 {
		index, entry = first, owners[first]
	}
	return slices.Insert(slices.DeleteFunc(slices.Clone(owners), isOurs), index, entry.saying(w.OperatorID, w.resource()))
}

func (w Want) resource() *resource {
	if !w.Exclusive {
		return nil
	}
	return &resource{Kind: w.Holder.Kind, Name: w.Holder.Name, UID: string(w.Holder.UID)}
}

// difference says how the service's tags and ports differ from ours, if they do.
func (w Want) difference(service tailnet.Service) string {
	var parts []string
	compare := func(what string, has, wants []string) {
		if has, wants = asSet(has), asSet(wants); !slices.Equal(has, wants) {
			parts = append(parts, fmt.Sprintf("%s %v where this cluster wants %v", what, has, wants))
		}
	}
	compare("tags", service.Tags, w.Tags)
	compare("ports", service.Ports, w.Ports)
	return strings.Join(parts, ", and ")
}

func (w Want) foreign(format string, args ...any) error {
	return &ForeignError{message: "the Tailscale Service " + w.Name + " " + fmt.Sprintf(format, args...)}
}

func describe(owners []owner) string {
	switch ids := operatorIDs(owners); len(ids) {
	case 0:
		return "an unnamed operator"
	case 1:
		return "operator " + ids[0]
	default:
		return "operators " + strings.Join(ids, ", ")
	}
}

// releasePlan is what a release makes of a service. The zero plan does nothing.
type releasePlan struct {
	remove bool
	put    *tailnet.Service
}

// planRelease leaves a service alone if its owners cannot be read: nothing
// shows that it is ours, and waiting for a repair would strand a finalizer.
func planRelease(service *tailnet.Service, ids []string) releasePlan {
	if service == nil {
		return releasePlan{}
	}
	list, err := readOwners(*service)
	ours, others := list.split(ids...)
	switch {
	case err != nil || len(ours) == 0:
		return releasePlan{}
	case len(others) == 0:
		return releasePlan{remove: true}
	default:
		return releasePlan{put: new(list.withOwners(*service, others))}
	}
}
