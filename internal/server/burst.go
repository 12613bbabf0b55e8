package server

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

const (
	// largeRequest tells the calls that carry many hostnames from the rest.
	largeRequest = 256 << 10
	// gatherPerMiB makes the hold of a large call about five times what all that follows from it costs.
	gatherPerMiB = 2 * time.Second
	// longestGathering is well inside the webhook timeout.
	longestGathering = 10 * time.Second
	// yieldPerMiB goes by the latest large call, as the cost of a source's call grows with the hostnames too.
	yieldPerMiB = 150 * time.Millisecond
	// longestYield lets eight workers keep up a burst.
	longestYield = 450 * time.Millisecond
	// betweenStages covers the time that Metacontroller takes to apply a large answer and encode the next request.
	betweenStages = time.Second
	// look is how often a held call sees whether it may go on.
	look = 25 * time.Millisecond
)

// bursts holds answers back while many hostnames are changing.
//
// Metacontroller calls a hook again as soon as it has answered, if anything
// changed meanwhile, whatever delay the answer asks for. Only a held answer lets
// changes gather, which frees the CPU to make them. In a burst:
//
//   - The binder, the groups and an Ingress of many hosts would be sent all their objects
//     hundreds of times, for a hostname or two each time. Their calls wait for the small ones to pause.
//   - An Ingress or a Service would be synced at every step of its hostname, to say
//     that it still waits. Their calls yield to those later steps.
//
// It goes by calls alone, so hostnames that merely wait cause no hold.
type bursts struct {
	mutex sync.Mutex
	// small has all the calls about single hostnames, and sources those about Ingresses and Services.
	small, sources recent
	// size is that of the latest large call.
	size int
	// busyUntil is when the later steps count as idle.
	busyUntil time.Time
}

// hold notes a call, and keeps it until the burst, its own bound or the context ends.
func (b *bursts) hold(ctx context.Context, call *Call) {
	// Metacontroller may ask for rules from the event handler that all its controllers share.
	if call.Operation == webhook.Customize {
		return
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	switch kind := hostnameKind(call.Controller); {
	case kind == kinds.VIPService || kind == kinds.DedicatedProxy:
		b.small.note()
		b.busyFor(lull)
	case call.RequestBytes >= largeRequest:
		b.gather(ctx, call.RequestBytes)
	case kind != nil:
		b.yield(ctx)
	}
}

func (b *bursts) gather(ctx context.Context, size int) {
	b.size = size
	b.waitWhile(ctx, min(perMiB(gatherPerMiB, size), longestGathering), func() bool { return b.small.dense() && !b.small.paused() })
	b.busyFor(betweenStages)
}

func (b *bursts) yield(ctx context.Context) {
	b.small.note()
	b.sources.note()
	if b.sources.dense() {
		b.waitWhile(ctx, min(perMiB(yieldPerMiB, b.size), longestYield), func() bool { return time.Now().Before(b.busyUntil) })
	}
}

// waitWhile gives the mutex up while it waits.
func (b *bursts) waitWhile(ctx context.Context, bound time.Duration, condition func() bool) {
	ctx, cancel := context.WithTimeout(ctx, bound)
	defer cancel()
	for ctx.Err() == nil && condition() {
		b.mutex.Unlock()
		select {
		case <-ctx.Done():
		case <-time.After(look):
		}
		b.mutex.Lock()
	}
}

func (b *bursts) busyFor(span time.Duration) {
	if until := time.Now().Add(span); until.After(b.busyUntil) {
		b.busyUntil = until
	}
}

func perMiB(rate time.Duration, size int) time.Duration { return rate * time.Duration(size) >> 20 }

// hostnameKind is nil for the calls about Pods, of which a single change makes several for each replica.
func hostnameKind(route string) *kinds.Kind {
	for _, kind := range []*kinds.Kind{kinds.Ingress, kinds.Service, kinds.VIPService, kinds.DedicatedProxy} {
		if slices.ContainsFunc(kind.Controllers, func(c kinds.Controller) bool { return c.Route == route && c.Finalizes }) {
			return kind
		}
	}
	return nil
}
