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
	// cause is set while the breaker is open.
	cause   error
	probeAt time.Time
	probing bool
	// scopeErr is set while the API answers, but will not list Tailscale Services.
	scopeErr error
}

// heldBackError is the error of an earlier call, given to one that was not made.
type heldBackError struct {
	error
	wait time.Duration
}

func (e *heldBackError) Unwrap() error { return e.error }

type routineKey struct{}

// Routine marks calls that nothing waits for. While the API hangs they are the last
// to probe it, since Metacontroller tells an object of no change until its sync has ended.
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
		// Nothing was sent, and the first call after the files appear should be.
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
	if errors.Is(err, ErrNoServices) {
		b.scopeErr = nil // All else works on such a server.
	} else if operation == OpListServices || operation == OpGetService && err == nil {
		b.scopeErr = err
	}
	b.failures, b.subjects, b.cause = 0, nil, nil
	b.health = Health{b.scopeErr, b.now()}
}

// probeNow ends the rest, because something has changed that may help.
func (b *breaker) probeNow() {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.probeAt = time.Time{}
}
