package tailnet

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// maxInFlight is half of the workers that Metacontroller gives a controller.
	maxInFlight = 8
	// stalledAfter is how long all slots may stay with the same calls before others give up.
	stalledAfter = time.Second
)

// slots bounds the calls in flight. The breaker learns of a hanging API only when
// calls time out, and until then they must not take every worker.
type slots struct {
	free      *semaphore.Weighted
	lastTaken atomic.Pointer[time.Time]
}

func newSlots() *slots {
	s := &slots{free: semaphore.NewWeighted(maxInFlight)}
	s.lastTaken.Store(new(time.Now()))
	return s
}

// take waits for a slot for as long as other calls are getting theirs.
func (s *slots) take(ctx context.Context) error {
	for taken := s.free.TryAcquire(1); !taken; {
		deadline := s.lastTaken.Load().Add(stalledAfter)
		if ctx.Err() != nil || !time.Now().Before(deadline) {
			return &heldBackError{errThrottled, stalledAfter}
		}
		waiting, cancel := context.WithDeadline(ctx, deadline)
		taken = s.free.Acquire(waiting, 1) == nil
		cancel()
	}
	s.lastTaken.Store(new(time.Now()))
	return nil
}

func (s *slots) give() { s.free.Release(1) }
