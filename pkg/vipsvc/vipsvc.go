// Package vipsvc claims and releases Tailscale Services, which operators in
// several clusters may own together.
//
// The API has no compare-and-swap, so another cluster can undo a write. Each
// write is therefore read back, and planned again if it was lost.
package vipsvc

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

// maxWrites bounds the attempts of one call against other clusters' writes.
const maxWrites = 3

// Want is a Tailscale Service as this cluster would have it.
type Want struct {
	// Name is svc:<hostname>.
	Name string
	// OperatorID takes the place of FormerOperatorID, if that is listed.
	OperatorID, FormerOperatorID string
	Tags, Ports                  []string
	// Exclusive names Holder in our owner entry, which keeps other operators out.
	Exclusive bool
	Holder    v1alpha1.Source
	// Edited says that our own settings changed since they were last applied.
	// Only then do they replace those of a shared service.
	Edited bool
}

// Outcome is the state of a Tailscale Service that we own.
type Outcome struct {
	Addresses []string
	// CoOwners are the other owners' operator IDs, sorted.
	CoOwners []string
	// Disagreement says how a shared service's tags or ports differ from ours.
	Disagreement string
	Wrote        bool
}

// ForeignError says that a Tailscale Service is not ours to claim, and what to do.
type ForeignError struct{ message string }

func (e *ForeignError) Error() string { return e.message }

// Claim makes this cluster an owner of a Tailscale Service. Even with an error,
// the outcome has addresses if the last read showed us among the owners.
func Claim(ctx context.Context, api tailnet.API, want Want) (Outcome, error) {
	if want.OperatorID == "" {
		return Outcome{}, errors.New("claiming " + want.Name + ": there is no operator ID")
	}
	service, err := read(ctx, api, want.Name)
	if err != nil {
		return Outcome{}, err
	}
	wrote := false
	for writes := 0; ; writes++ {
		plan, err := planClaim(service, want)
		plan.outcome.Wrote = wrote
		switch {
		case err != nil || plan.put == nil || wrote && plan.listed:
			return plan.outcome, err
		case writes == maxWrites:
			return plan.outcome, contended(want.Name)
		}
		var accepted bool
		service, accepted, err = replace(ctx, api, service, *plan.put)
		wrote = wrote || accepted
		if err != nil {
			plan.outcome.Wrote = wrote
			return plan.outcome, err
		}
	}
}

// Release takes the operator IDs off a Tailscale Service, and deletes it if no
// other owner is left. It reports whether it left the service to others, one of
// whom may yet write our entry back from an older read.
func Release(ctx context.Context, api tailnet.API, name string, operatorIDs ...string) (leftShared bool, err error) {
	service, err := read(ctx, api, name)
	for writes := 0; err == nil; writes++ {
		switch plan := planRelease(service, operatorIDs); {
		case plan.remove:
			return false, remove(ctx, api, name)
		case plan.put == nil:
			return writes > 0 && service != nil, nil
		case writes == maxWrites:
			return false, contended(name)
		default:
			service, _, err = replace(ctx, api, service, *plan.put)
		}
	}
	return false, err
}

// read returns nil for a service that does not exist.
func read(ctx context.Context, api tailnet.API, name string) (*tailnet.Service, error) {
	service, err := api.Service(ctx, name)
	if err != nil && !tailnet.IsNotFound(err) {
		return nil, fmt.Errorf("reading %s: %w", name, err)
	}
	return service, nil
}

// replace writes a service and returns it as read back. A refusal is no error
// if the service has changed meanwhile: when two clusters create it at once, the
// slower one is refused for not resending addresses, and should plan again.
func replace(ctx context.Context, api tailnet.API, before *tailnet.Service, next tailnet.Service) (after *tailnet.Service, accepted bool, err error) {
	failure := api.PutService(ctx, next)
	if failure == nil {
		after, err = read(ctx, api, next.Name)
		return after, true, err
	}
	if tailnet.IsRefused(failure) {
		if after, err = read(ctx, api, next.Name); err == nil && !reflect.DeepEqual(before, after) {
			return after, false, nil
		}
	}
	return nil, false, fmt.Errorf("writing %s: %w", next.Name, failure)
}

func remove(ctx context.Context, api tailnet.API, name string) error {
	if err := api.DeleteService(ctx, name); err != nil && !tailnet.IsNotFound(err) {
		return fmt.Errorf("deleting %s: %w", name, err)
	}
	return nil
}

func contended(name string) error {
	return fmt.Errorf("writing %s: another cluster keeps overwriting its owners", name)
}
