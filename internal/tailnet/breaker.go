package tailnet

import (
	"context"
	"errors"
	"sync"
	"time"

	"tailscale.com/util/set"
)

const (
	// tripAfter is how many calls must fail in a row to show an outage.
	tripAfter = 3
	// An open breaker lets a probe through after shortRest, or after longRest if
	// the last one cost a timeout or a login.
	shortRest = time.Second
	longRest  = 10 * time.Second
	// routineRest is how long after a timeout routine calls leave the probing to others.
	routineRest = 30 * time.Second
	// scopeMemory outlasts the usual time between drift checks. A cluster without Tailscale Services never asks for them again.
	scopeMemory = 30 * time.Minute
)

// breaker stops calls during an outage, so that they hold up no worker and make
// no storm of logins. It lets one through at a time, and closes when that is answered.
type breaker struct {
	now func() time.Time

	mutex  sync.Mutex
	health Health
	// failures counts the calls that have failed in a row, and subjects holds what
	// they were about: one object that always fails must not stop the others.
	failures int
	subjects set.Set[string]
	// cause is set while the breaker is open. The next probe may start at probeAt, unless one is still under way.
	cause   error
	probeAt time.Time
	probing bool
	// scope has an error if the API answered, but would not list Tailscale Services.
	scope Health
}

// heldBackError is the error of an earlier call, given to one that was not made.
type heldBackError struct {
	error
	wait time.Duration
}

func (e *heldBackError) Unwrap() error { return e.error }

type routineKey struct{}

// Routine marks calls that nothing waits for, such as drift checks. While the API hangs, they leave the probing
// to other calls for a time: Metacontroller passes on no change to an object until its running sync has ended.
func Routine(ctx context.Context) context.Context { return context.WithValue(ctx, routineKey{}, true) }

// admit lets a call through or says why not. Follow an admitted call with record.
func (b *breaker) admit(ctx context.Context) (probe bool, err error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.cause == nil {
		return false, nil
	}
	probeAt := b.probeAt
	if ctx.Value(routineKey{}) != nil && errors.Is(b.cause, context.DeadlineExceeded) {
		probeAt = b.health.At.Add(routineRest)
	}
	if wait := probeAt.Sub(b.now()); b.probing || wait > 0 {
		return false, &heldBackError{b.cause, max(wait, shortRest)}
	}
	b.probing = true
	return true, nil
}

// record takes note of how a call ended.
func (b *breaker) record(probe bool, operation Operation, subject string, err error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.probing = b.probing && !probe

	_, unread := errors.AsType[*credentialsError](err)
	switch {
	case errors.Is(err, context.Canceled), resultOf(err) == ResultRateLimited, IsHeldBack(err):
	case unread:
		// Nothing was sent. The breaker stays closed, so the first call after the credentials appear goes through.
		b.health = Health{err, b.now()}
	case resultOf(err) == ResultUnavailable || IsCredentials(err):
		b.fail(subject, err)
	default:
		b.answered(operation, err)
	}
}

func (b *breaker) fail(subject string, err error) {
	b.failures++
	if len(b.subjects) < tripAfter {
		b.subjects.Make()
		b.subjects.Add(subject)
	}
	if b.failures >= tripAfter || IsCredentials(err) {
		b.health = Health{err, b.now()}
	}
	if b.cause != nil || len(b.subjects) == tripAfter || IsCredentials(err) {
		rest := shortRest
		if IsCredentials(err) || errors.Is(err, context.DeadlineExceeded) {
			rest = longRest
		}
		b.cause, b.probeAt = err, b.now().Add(rest)
	}
}

func (b *breaker) answered(operation Operation, err error) {
	switch {
	case errors.Is(err, ErrNoServices):
		b.scope = Health{} // All else works on such a server.
	case operation == OpListServices || operation == OpGetService && err == nil:
		b.scope = Health{err, b.now()}
	case b.now().Sub(b.scope.At) >= scopeMemory:
		b.scope = Health{}
	}
	b.failures, b.subjects, b.cause = 0, nil, nil
	b.health = Health{b.scope.Err, b.now()}
}

// probeNow has an open breaker let the next call through, as after the credentials have changed.
func (b *breaker) probeNow() {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.probeAt = time.Time{}
}

// Health is what the latest calls showed of the API as a whole.
type Health struct {
	// Err is why calls fail, or nil if they work.
	Err error
	// At is when that was last seen. It is zero before the first call.
	At time.Time
}

// Cause sums up why the API cannot be used.
type Cause string

// The causes.
const (
	CauseCredentials Cause = "credentials"
	CauseRefused     Cause = "refused"
	CauseUnavailable Cause = "unavailable"
)

// Causes lists them.
var Causes = []Cause{CauseCredentials, CauseRefused, CauseUnavailable}

// Cause is empty if the API works.
func (h Health) Cause() Cause {
	switch {
	case h.Err == nil:
		return ""
	case IsCredentials(h.Err):
		return CauseCredentials
	case IsRefused(h.Err):
		return CauseRefused
	default:
		return CauseUnavailable
	}
}

// Recent reports whether the health is new enough to report. A failed call is tried again
// within minutes, so an older failure means that nothing needs the API any more.
func (h Health) Recent(now time.Time) bool { return now.Sub(h.At) < 5*time.Minute }

// Health implements API.
func (c *Client) Health() Health {
	c.breaker.mutex.Lock()
	defer c.breaker.mutex.Unlock()
	return c.breaker.health
}
