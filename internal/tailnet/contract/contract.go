// Package contract checks all that tailsyncer assumes of the Tailscale API. The tests run it against the
// stand-in and Headscale, and `syncer doctor --check-api` runs it on a user's tailnet.
//
// It makes one Tailscale Service and one auth key, and removes both. Nothing else is written to.
package contract

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

// Plan says what a run makes.
type Plan struct {
	// Name is the hostname of the Tailscale Service, and the description of the key.
	Name string
	// Tags go on both. The credentials must own them.
	Tags []string
	// Login, if set, spends a key on a device with a hostname, which is online when it returns. The run then
	// also checks what follows a login, and deletes the device.
	Login func(ctx context.Context, key tailnet.Secret, hostname string) (goOffline func(), err error)
	// ReadOnly, if set, has credentials whose scopes allow only reading.
	ReadOnly tailnet.API
}

// NewPlan returns a plan with a name that nothing has.
func NewPlan(tags []string) Plan {
	return Plan{Name: "tailsyncer-check-" + strings.ToLower(rand.Text()[:10]), Tags: tags}
}

// String says what the run will make.
func (p Plan) String() string {
	return fmt.Sprintf("the Tailscale Service %s and one auth key described as %q, which expires in %.0f minutes, both with the tags %s",
		p.service(), p.Name, keyLifetime.Minutes(), strings.Join(p.Tags, ", "))
}

func (p Plan) service() string { return "svc:" + p.Name }

// Verdict is how a check ended.
type Verdict string

// The verdicts.
const (
	Holds Verdict = "holds"
	// Broken also stands for a call that failed.
	Broken Verdict = "broken"
	// Lacking means that the server has no Tailscale Services, which tailsyncer can do without.
	Lacking Verdict = "lacking"
	// Untried means that the run had nothing to try the assumption on.
	Untried Verdict = "untried"
)

// Result is the verdict on one assumption. Err says why it is not Holds.
type Result struct {
	Assumption string
	Verdict    Verdict
	Err        error
}

// check tries one assumption. If a needed check fails, the later checks of its list are not tried.
type check struct {
	assumption string
	try        func(context.Context) error
	needed     bool
}

// untriedError says what a check lacks.
type untriedError string

func (e untriedError) Error() string { return string(e) }

// run is what the checks have made and found so far.
type run struct {
	Plan
	api tailnet.API

	// wroteService and askedForKey are set before the call, since a lost answer may hide a success.
	wroteService, askedForKey bool
	stored                    *tailnet.Service
	key                       tailnet.AuthKey
	device                    *tailnet.Device
	goOffline                 func()
}

// cleanupTimeout bounds the removals, which go on after the caller has given up.
const cleanupTimeout = time.Minute

// Run makes every check that it can. The error names whatever it made and could not remove.
func Run(ctx context.Context, api tailnet.API, plan Plan) ([]Result, error) {
	r := &run{Plan: plan, api: api}
	results := slices.Concat(tryAll(ctx, r.keyChecks()), tryAll(ctx, r.loginChecks()), tryAll(ctx, r.tailnetChecks()),
		tryAll(ctx, r.serviceChecks()), tryAll(ctx, r.lastChecks()))

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
	defer cancel()
	return results, errors.Join(r.removeService(ctx), r.removeKey(ctx), r.removeDevice(ctx))
}

func tryAll(ctx context.Context, checks []check) (results []Result) {
	var obstacle error
	for _, c := range checks {
		err := obstacle
		if err == nil {
			err = c.try(ctx)
		}
		result := Result{c.assumption, verdictOn(err), err}
		if c.needed && err != nil {
			if obstacle = err; result.Verdict == Broken {
				obstacle = untriedError("an earlier check failed")
			}
		}
		results = append(results, result)
	}
	return results
}

func verdictOn(err error) Verdict {
	_, untried := errors.AsType[untriedError](err)
	switch {
	case err == nil:
		return Holds
	case untried:
		return Untried
	case errors.Is(err, tailnet.ErrNoServices):
		return Lacking
	default:
		return Broken
	}
}

// require returns the error of a call, or else one that says what was found if the condition is false.
func require(err error, condition bool, format string, args ...any) error {
	if err != nil || condition {
		return err
	}
	return fmt.Errorf(format, args...)
}

// fails returns nil if a call gave the kind of error that it should.
func fails(err error, kind func(error) bool) error {
	if kind(err) {
		return nil
	}
	return require(err, false, "the call succeeded")
}

func sameSet(a, b []string) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}
