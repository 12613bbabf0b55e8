package server

import (
	"context"
	"sync"
	"time"
)

const (
	// A burst is under way while burstCalls small calls have ended within
	// burstWindow. One change to one hostname makes fewer.
	burstCalls  = 24
	burstWindow = time.Second
	// largeRequest tells the calls that carry every hostname from the rest.
	largeRequest = 256 << 10
	// holdPerMiB makes the hold several times what Metacontroller spends on the call.
	holdPerMiB = 600 * time.Millisecond
	// longestHold is well inside the webhook timeout.
	longestHold = 10 * time.Second
)

// bursts holds back the answers to large calls while many hostnames are changing.
//
// Metacontroller calls a hook again as soon as it has answered, if anything
// changed meanwhile, whatever delay the answer asks for. In a burst the binder and
// the groups would be sent every object hundreds of times, and rewrite large files
// for a hostname or two each time. A hold lets changes gather, and frees the CPU
// to make them. It goes by calls alone, so hostnames that merely wait cause none.
type bursts struct {
	mutex sync.Mutex
	// ended is a ring of the times at which the latest small calls ended.
	ended  [burstCalls]time.Time
	oldest int
}

// hold notes a small call. It keeps a large one until the burst, its own bound or
// the context ends.
func (b *bursts) hold(ctx context.Context, requestBytes int) {
	if requestBytes < largeRequest {
		b.note()
		return
	}
	ctx, cancel := context.WithTimeout(ctx, min(holdPerMiB*time.Duration(requestBytes)>>20, longestHold))
	defer cancel()
	for left := b.remaining(); left > 0 && ctx.Err() == nil; left = b.remaining() {
		select {
		case <-ctx.Done():
		case <-time.After(left):
		}
	}
}

func (b *bursts) note() {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.ended[b.oldest] = time.Now()
	b.oldest = (b.oldest + 1) % burstCalls
}

// remaining returns how long the burst lasts if no further call comes.
func (b *bursts) remaining() time.Duration {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return time.Until(b.ended[b.oldest].Add(burstWindow))
}
