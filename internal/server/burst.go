package server

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
)

const (
	// A burst is under way while burstCalls small calls about hostnames have ended
	// within burstWindow. One change to one hostname makes fewer.
	burstCalls  = 24
	burstWindow = time.Second
	// lull without such a call ends a burst: what is left waits for the held answers.
	lull = 150 * time.Millisecond
	// largeRequest tells the calls that carry every hostname from the rest.
	largeRequest = 256 << 10
	// holdPerMiB makes the hold about ten times what Metacontroller spends on the call.
	holdPerMiB = time.Second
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
func (b *bursts) hold(ctx context.Context, call *Call) {
	if call.RequestBytes < largeRequest {
		if aboutHostnames(call.Controller) {
			b.note()
		}
		return
	}
	ctx, cancel := context.WithTimeout(ctx, min(holdPerMiB*time.Duration(call.RequestBytes)>>20, longestHold))
	defer cancel()
	for left := b.remaining(); left > 0 && ctx.Err() == nil; left = b.remaining() {
		select {
		case <-ctx.Done():
		case <-time.After(left):
		}
	}
}

// aboutHostnames leaves out the calls about Pods, of which a single change makes several for each replica.
func aboutHostnames(route string) bool {
	return slices.ContainsFunc([]*kinds.Kind{kinds.Ingress, kinds.Service, kinds.VIPService}, func(kind *kinds.Kind) bool {
		return kind.Controllers[0].Route == route
	})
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
	newest := (b.oldest + burstCalls - 1) % burstCalls
	return min(time.Until(b.ended[b.oldest].Add(burstWindow)), time.Until(b.ended[newest].Add(lull)))
}
