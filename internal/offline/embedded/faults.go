package embedded

import (
	"context"
	"io"
	"net/http"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

// Fault is a way for a call to go wrong.
type Fault string

// The faults. Only after LostReply and Slow has the call taken effect.
const (
	NoFault Fault = ""
	// Down drops the connection.
	Down Fault = "down"
	// RateLimited answers 429, with RetryAfter in the header of that name.
	RateLimited Fault = "rate-limited"
	// ServerError answers 500.
	ServerError Fault = "server-error"
	// ErrorPage answers 502 in HTML, as a gateway does.
	ErrorPage Fault = "error-page"
	// LostReply carries out the call and then drops the connection.
	LostReply Fault = "lost-reply"
	// Hang never answers.
	Hang Fault = "hang"
	// Slow carries out the call, and answers after SlowCall if the caller still waits.
	Slow Fault = "slow"
	// Odd400 and Odd404 answer in JSON, whatever the call: as a gateway may, and as
	// the API answers a client that lacks a scope.
	Odd400 Fault = "odd-400"
	Odd404 Fault = "odd-404"
	// Revoked answers 401, as to a client that was revoked in the admin console.
	Revoked Fault = "revoked"
)

// Faults lists every fault.
var Faults = []Fault{Down, RateLimited, ServerError, ErrorPage, LostReply, Hang, Slow, Odd400, Odd404, Revoked}

// SlowCall is how long a Slow call takes.
const SlowCall = 3500 * time.Millisecond

// RetryAfter is the wait that RateLimited asks for.
const RetryAfter = 5 * time.Second

// Call describes a call that has arrived.
type Call struct {
	Operation tailnet.Operation
	// Name is the service's name or the device's ID, if the call is about one.
	Name string
}

// Injector picks the fault for a call. It runs first and holds no lock, so it
// may also edit the tailnet, to play another cluster that gets in between.
type Injector func(Call) Fault

// Inject puts every later call to the injector. Nil ends the faults. Calls that
// hang are dropped.
func (t *Tailnet) Inject(injector Injector) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.injector = injector
	close(t.injected)
	t.injected = make(chan struct{})
}

// Always fails every call of the given operations, or of all if none is given.
func Always(fault Fault, operations ...tailnet.Operation) Injector {
	return func(call Call) Fault {
		if len(operations) == 0 || slices.Contains(operations, call.Operation) {
			return fault
		}
		return NoFault
	}
}

// Once fails the first call that Always would.
func Once(fault Fault, operations ...tailnet.Operation) Injector {
	var done atomic.Bool
	always := Always(fault, operations...)
	return func(call Call) Fault {
		if always(call) == NoFault || done.Swap(true) {
			return NoFault
		}
		return fault
	}
}

func (f Fault) answer(w http.ResponseWriter) {
	switch f {
	case RateLimited:
		w.Header().Set("Retry-After", strconv.Itoa(int(RetryAfter.Seconds())))
		reply(w, nil, refuse(http.StatusTooManyRequests, "rate limit exceeded"))
	case ServerError:
		reply(w, nil, refuse(http.StatusInternalServerError, "internal server error"))
	case Odd400:
		reply(w, nil, invalid("bad request"))
	case Odd404:
		reply(w, nil, refuse(http.StatusNotFound, "not found"))
	case Revoked:
		reply(w, nil, errCredentials)
	case ErrorPage:
		w.Header().Set("Content-Type", "text/html")
		w.WriteHeader(http.StatusBadGateway)
		_, _ = io.WriteString(w, "<html><body><h1>502 Bad Gateway</h1></body></html>\n")
	default:
		panic(http.ErrAbortHandler)
	}
}

// budget is the virtual time that calls with one deadline have used up.
type budget struct {
	deadline time.Time
	spent    time.Duration
}

// delay lets a Hang or a Slow call take its time, and reports whether the caller
// is still waiting. With a clock of its own, the tailnet computes that for a Client and does not sleep.
func (t *Tailnet) delay(ctx context.Context, w http.ResponseWriter, fault Fault) (waiting bool) {
	if answer, inProcess := w.(*recorder); inProcess && t.virtual {
		if waiting = fault == Slow && t.spend(ctx, SlowCall); !waiting {
			answer.err = context.DeadlineExceeded
		}
		return waiting
	}

	t.mutex.Lock()
	injected := t.injected
	t.mutex.Unlock()
	var answered <-chan time.Time
	if fault == Slow {
		answered = time.After(SlowCall)
	}
	select {
	case <-answered:
		return true
	case <-injected:
		return fault == Slow
	case <-ctx.Done():
		return false
	}
}

// spend reports whether a call of this length ends before the caller's deadline,
// counting the calls just before it that had the same one.
func (t *Tailnet) spend(ctx context.Context, length time.Duration) bool {
	deadline, bounded := ctx.Deadline()
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if !deadline.Equal(t.budget.deadline) {
		t.budget = budget{deadline: deadline}
	}
	t.budget.spent += length
	return !bounded || t.budget.spent < time.Until(deadline)
}
