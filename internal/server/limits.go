package server

import (
	"sync/atomic"
	"time"
)

// Limits bound what callers can make the server hold.
type Limits struct {
	// BodyBytes is the size of the largest request.
	BodyBytes int64
	// BytesInFlight is the size of all requests under way together.
	BytesInFlight int64
	// Calls is how many calls may be under way.
	Calls int
	// ReadTimeout is how long a request may take to arrive.
	ReadTimeout time.Duration
	// HookTimeout, counted from a call's arrival, ends its use of the Tailscale API.
	HookTimeout time.Duration
}

// DefaultLimits fit the shipped controllers at up to 20 workers for each of six, as
// many customize calls again, and a webhook timeout of 30 seconds.
func DefaultLimits() Limits {
	return Limits{
		BodyBytes:     128 << 20,
		BytesInFlight: 256 << 20,
		Calls:         256,
		ReadTimeout:   15 * time.Second,
		HookTimeout:   20 * time.Second,
	}
}

// budget is a semaphore that never waits: Metacontroller has a queue already.
type budget struct {
	limit int64
	used  atomic.Int64
}

func (b *budget) take(amount int64) bool {
	for {
		used := b.used.Load()
		if used+amount > b.limit {
			return false
		}
		if b.used.CompareAndSwap(used, used+amount) {
			return true
		}
	}
}

func (b *budget) give(amount int64) { b.used.Add(-amount) }
