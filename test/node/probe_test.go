//go:build node && linux

package node

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/tailsyncer/tailsyncer/test/internal/node"
	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

const (
	// sampleLimit covers three of the kubelet's own refreshes.
	sampleLimit = 5 * time.Minute
	// probeTimeout ends a request that went to no host.
	probeTimeout = 2 * time.Second
)

// probe is one request, on a new connection. Its times count from the change.
type probe struct {
	sent, ended time.Duration
	// server is the backend that answered, if one did.
	server string
}

// probes requests url until ctx ends. A request never waits for the one before,
// whose first packet may have been dropped. They are 50 ms apart, or 2% of the
// time since the change if that is more, so that slow samples can overlap cheaply.
func probes(ctx context.Context, n *node.Node, from world.Origin, url string, change time.Time) <-chan probe {
	results := make(chan probe)
	go func() {
		var requests sync.WaitGroup
		defer close(results)
		defer requests.Wait()
		for ; ctx.Err() == nil; time.Sleep(max(50*time.Millisecond, time.Since(change)/50)) {
			requests.Go(func() {
				request, cancel := context.WithTimeout(ctx, probeTimeout)
				defer cancel()
				sent := time.Since(change)
				reply, _ := n.Echo(request, from, url) // A failure has no server.
				select {
				case results <- probe{sent, time.Since(change), reply.Server}:
				case <-ctx.Done():
				}
			})
		}
	}()
	return results
}

// timeToAnswer returns when the first answer from a backend had arrived.
func timeToAnswer(results <-chan probe, backend string) (time.Duration, error) {
	for result := range results {
		if result.server == backend {
			return result.ended, nil
		}
	}
	return 0, fmt.Errorf("the backend %s never answered", backend)
}

// timeToSilence returns when the first request was sent after which none was answered.
func timeToSilence(results <-chan probe) (time.Duration, error) {
	var unanswered []time.Duration
	var lastAnswered time.Duration
	for result := range results {
		if result.server != "" {
			lastAnswered = max(lastAnswered, result.sent)
		} else {
			unanswered = append(unanswered, result.sent)
		}
		unanswered = slices.DeleteFunc(unanswered, func(sent time.Duration) bool { return sent < lastAnswered })
		// By then every earlier request has ended.
		if len(unanswered) > 0 && slices.Max(unanswered)-slices.Min(unanswered) > probeTimeout {
			return slices.Min(unanswered), nil
		}
	}
	return 0, errors.New("the name never went silent")
}

func TestTimeToSilenceLooksPastALostRequest(t *testing.T) {
	const ms = time.Millisecond
	results := make(chan probe, 6)
	// In the order in which they end: a dropped request ends after a later one that is refused.
	for _, result := range []probe{{sent: 0}, {sent: 50 * ms, server: "old"}, {sent: 150 * ms}, {sent: 100 * ms}, {sent: 2200 * ms}} {
		results <- result
	}
	close(results)
	if got, err := timeToSilence(results); got != 100*ms || err != nil {
		t.Errorf("got %v, %v; want 100ms", got, err)
	}
}
