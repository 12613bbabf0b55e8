package tailnet

import (
	"context"
	"sync/atomic"
	"time"
)

const (
	// With sharedSlots and its own slot, a client makes up to three calls at once. Metacontroller gives a controller
	// 8 workers, and may spread its calls over two replicas, so a hanging API leaves at least two workers free.
	sharedSlots = 2
	// stalledAfter is how long a client may go without any call getting a slot before its waiting calls fail.
	stalledAfter = time.Second
)

// Pool has the slots for calls in flight that the clients of several tailnets share. Each client also has a slot of its own.
// So a tailnet whose API hangs blocks no other tailnet, and each further API that hangs holds only one more worker.
type Pool chan struct{}

// NewPool returns a pool with every slot free.
func NewPool() Pool { return make(Pool, sharedSlots) }

// slots bounds a client's calls in flight. The breaker learns of a hanging API only when
// calls time out, and until then they must not take every worker.
type slots struct {
	own, shared Pool
	lastTaken   atomic.Pointer[time.Time]
}

func newSlots(shared Pool) *slots {
	if shared == nil {
		shared = NewPool()
	}
	s := &slots{own: make(Pool, 1), shared: shared}
	s.lastTaken.Store(new(time.Now()))
	return s
}

// take waits for a slot for as long as the client's other calls are getting theirs.
func (s *slots) take(ctx context.Context) (give func(), err error) {
	for _, pool := range []Pool{s.own, s.shared} {
		select {
		case pool <- struct{}{}:
			return s.taken(pool), nil
		default:
		}
	}
	// The first wait is never empty: the call that took the last slot may not have noted it yet.
	for wait := max(s.patience(), time.Millisecond); wait > 0 && ctx.Err() == nil; wait = s.patience() {
		select {
		case s.own <- struct{}{}:
			return s.taken(s.own), nil
		case s.shared <- struct{}{}:
			return s.taken(s.shared), nil
		case <-time.After(wait):
		case <-ctx.Done():
		}
	}
	return nil, &heldBackError{errThrottled, stalledAfter}
}

func (s *slots) patience() time.Duration { return time.Until(s.lastTaken.Load().Add(stalledAfter)) }

func (s *slots) taken(from Pool) (give func()) {
	s.lastTaken.Store(new(time.Now()))
	return func() { <-from }
}
