package server

import (
	"cmp"
	"context"
	"hash/maphash"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"

	"k8s.io/apimachinery/pkg/util/cache"

	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

const (
	// largeRequest tells the calls that carry several hostnames from the rest.
	largeRequest = 32 << 10
	// gatherPerMiB delays an answer by its request's size: a Shard with 30 names by about 2 seconds.
	gatherPerMiB = 16 * time.Second
	// longestGathering is well inside the webhook timeout.
	longestGathering = 4 * time.Second
	// look is how often a held call sees whether it may go on.
	look = 25 * time.Millisecond

	// A burst is burstChanges changes in one namespace within burstWindow. One edit of one hostname makes fewer.
	burstChanges = 24
	burstWindow  = 2 * time.Second
	// lull without a change ends a burst: what is left waits for the held answers.
	lull = 500 * time.Millisecond
	// passage is how long a change may still be on its way through a Shard, the group and the proxies, and back.
	passage = 30 * time.Second
	// requestMemory outlasts the controllers' resync periods.
	requestMemory = 10 * time.Minute
)

// bursts holds the answers of Shards, groups and the Binder back while many hostnames are changing.
//
// Metacontroller calls a hook again as soon as it has answered, if anything changed meanwhile, whatever delay the answer
// asks for. They would be sent all their objects hundreds of times, for a hostname or two each time. Only a held
// answer lets changes gather, which frees the CPU to make them.
//
// A namespace may delay only itself:
//   - An answer is held only while every namespace that has a change under way is still in a burst of its own.
//   - No call about a single hostname is held. It would keep a worker from the calls that are queued behind it.
type bursts struct {
	// requests has a hash of the latest request about each object. The same again is a resync, and no change.
	requests *cache.Expiring
	seed     maphash.Seed

	mutex      sync.Mutex
	namespaces map[string]*changes
}

func newBursts() *bursts {
	return &bursts{requests: cache.NewExpiring(), seed: maphash.MakeSeed(), namespaces: map[string]*changes{}}
}

// note counts a call that shows a change in a namespace.
func (b *bursts) note(call *Call, body []byte) {
	if call.Operation == webhook.Customize || !isPerHostname(call.Controller) {
		return
	}
	subject, sum := subjectOf(body), maphash.Bytes(b.seed, body)
	key := call.Controller + "/" + subject.uid
	last, _ := b.requests.Get(key)
	b.requests.Set(key, sum, requestMemory)
	if last == sum {
		return
	}

	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.namespaces[subject.namespace] == nil {
		b.forgetSettled()
		b.namespaces[subject.namespace] = new(changes)
	}
	b.namespaces[subject.namespace].add()
}

// hold keeps a large shared call until the bursts, its own bound or the context end.
func (b *bursts) hold(ctx context.Context, call *Call) {
	if call.Operation == webhook.Customize || call.RequestBytes < largeRequest || !isShared(call.Controller) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, min(gatherPerMiB*time.Duration(call.RequestBytes)>>20, longestGathering))
	defer cancel()
	for ctx.Err() == nil && b.onlyBursts() {
		select {
		case <-ctx.Done():
		case <-time.After(look):
		}
	}
}

// onlyBursts reports whether changes are under way, and all in namespaces that are still in a burst.
func (b *bursts) onlyBursts() bool {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.forgetSettled()
	for _, recent := range b.namespaces {
		if !recent.bursting() {
			return false
		}
	}
	return len(b.namespaces) > 0
}

func (b *bursts) forgetSettled() {
	maps.DeleteFunc(b.namespaces, func(_ string, recent *changes) bool { return recent.sinceLatest() >= passage })
}

// changes is a ring of the times of a namespace's latest changes.
type changes struct {
	at     [burstChanges]time.Time
	oldest int
}

func (c *changes) add() {
	c.at[c.oldest] = time.Now()
	c.oldest = (c.oldest + 1) % burstChanges
}

func (c *changes) sinceLatest() time.Duration {
	return time.Since(c.at[(c.oldest+burstChanges-1)%burstChanges])
}

func (c *changes) bursting() bool {
	return time.Since(c.at[c.oldest]) < burstWindow && c.sinceLatest() < lull
}

// subject is the object that a call is about, and the namespace on whose behalf it exists.
type subject struct{ uid, namespace string }

// subjectOf reads a request that a hook has understood.
func subjectOf(body []byte) subject {
	type object struct {
		Metadata struct {
			UID       string `json:"uid"`
			Namespace string `json:"namespace"`
		} `json:"metadata"`
		Spec struct {
			Holder struct {
				Namespace string `json:"namespace"`
			} `json:"holder"`
		} `json:"spec"`
	}
	var request struct {
		Parent object `json:"parent"`
		Object object `json:"object"`
	}
	_ = json.Unmarshal(body, &request) // What is left empty counts as one more namespace, which can only end a hold.
	about := cmp.Or(request.Parent, request.Object)
	return subject{about.Metadata.UID, cmp.Or(about.Metadata.Namespace, about.Spec.Holder.Namespace)}
}

// isPerHostname leaves out the controllers that see everyone's objects, and that of Pods, which one change calls many times.
func isPerHostname(route string) bool {
	return slices.ContainsFunc([]*kinds.Kind{kinds.Ingress, kinds.Service, kinds.Gateway, kinds.VIPService, kinds.DedicatedProxy},
		func(kind *kinds.Kind) bool {
			return slices.ContainsFunc(kind.Controllers, func(c kinds.Controller) bool { return c.Route == route && c.Finalizes })
		})
}

// isShared reports whether a controller's calls carry the hostnames of many namespaces.
func isShared(route string) bool {
	return slices.ContainsFunc([]*kinds.Kind{kinds.Shard, kinds.Binder, kinds.ProxyGroup}, func(kind *kinds.Kind) bool {
		return kind.Controllers[0].Route == route
	})
}
