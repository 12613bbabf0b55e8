package embedded

import (
	"context"
	"net/http"
	"time"
)

// timeouter is an answer that can end with the caller's deadline, without waiting for it.
type timeouter interface{ timeOut() }

// budget is the virtual time that calls with one deadline have used up.
type budget struct {
	deadline time.Time
	spent    time.Duration
}

// delay lets a Hang or a Slow call take its time, and reports whether the caller
// is still waiting. A tailnet with a clock of its own only works that out.
func (t *Tailnet) delay(ctx context.Context, w http.ResponseWriter, fault Fault) (waiting bool) {
	if answer, inProcess := w.(timeouter); inProcess && t.virtual {
		if waiting = fault == Slow && t.spend(ctx, SlowCall); !waiting {
			answer.timeOut()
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
