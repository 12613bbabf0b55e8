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
	"k8s.io/apimachinery/pkg/util/cache"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

const (
	// gatherPerMiB delays an answer by its request's size: a Shard with 10 names by about 2 seconds.
	gatherPerMiB = 32 * time.Second
	// longestGathering is well inside the webhook timeout. Shards wait longer, since eight are synced at once.
	longestGathering, longestShardGathering = 4 * time.Second, 8 * time.Second
	// look is how often a held call sees whether it may go on.
	look = 25 * time.Millisecond
	// pause is a time without a call that shows Metacontroller to have nothing else to do. A shorter one comes up while
	// its workers wait for the Tailscale API.
	pause = 150 * time.Millisecond

	// burstChanges is more than one edit of one hostname makes. A burst is not told by its rate, since
	// answers that are not held slow the changes down.
	burstChanges = 24
	// A lull is a time without a change. It ends a burst, and a long burst needs a longer one, since it has stalls.
	shortestLull, lullPerChange, longestLull = 500 * time.Millisecond, 10 * time.Millisecond, 2 * time.Second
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
//   - An answer is held only while every namespace that has a change under way has a large share in the burst.
//   - No call about a single hostname is held. It would keep a worker from the calls that are queued behind it.
type bursts struct {
	// requests has a hash of the latest request about each object. The same again is a resync, and no change.
	requests *cache.Expiring
	seed     maphash.Seed

	mutex sync.Mutex
	// busyAt is the time of the latest call that is never held.
	busyAt time.Time
	// all is the running burst, or the last one.
	all share
	// shares has an entry for each namespace that has a change under way.
	shares map[string]share
}

func newBursts() *bursts {
	return &bursts{requests: cache.NewExpiring(), seed: maphash.MakeSeed(), shares: map[string]share{}}
}

// note takes account of a call that a hook has understood.
func (b *bursts) note(call *Call, body []byte) {
	if isShared(call.Controller) {
		return
	}
	namespace, changed := b.change(call, body)
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.busyAt = time.Now(); !changed {
		return
	}
	if b.hasEnded() {
		// What a namespace did before is no part of the next burst.
		b.all.changes = 0
		b.forgetSettled()
		for name, old := range b.shares {
			b.shares[name] = share{latest: old.latest}
		}
	}
	b.all, b.shares[namespace] = b.all.andOne(), b.shares[namespace].andOne()
}

// change returns the namespace in which a call shows a change, if it shows one.
func (b *bursts) change(call *Call, body []byte) (namespace string, changed bool) {
	if call.Operation == webhook.Customize || !isPerHostname(call.Controller) {
		return "", false
	}
	subject, sum := subjectOf(body), maphash.Bytes(b.seed, body)
	key := call.Controller + "/" + subject.uid
	last, _ := b.requests.Get(key)
	b.requests.Set(key, sum, requestMemory)
	return subject.namespace, last != sum
}

func (b *bursts) hasEnded() bool {
	return time.Since(b.all.latest) >= min(max(lullPerChange*time.Duration(b.all.changes), shortestLull), longestLull)
}

// hold keeps a shared call until the bursts pause, or its own bound or the context ends.
func (b *bursts) hold(ctx context.Context, call *Call) {
	if call.Operation == webhook.Customize || !isShared(call.Controller) {
		return
	}
	longest := longestGathering
	if call.Controller == kinds.Shard.Controllers[0].Route {
		longest = longestShardGathering
	}
	ctx, cancel := context.WithTimeout(ctx, min(gatherPerMiB*time.Duration(call.RequestBytes)>>20, longest))
	defer cancel()
	for ctx.Err() == nil && b.onlyBursts() {
		select {
		case <-ctx.Done():
		case <-time.After(look):
		}
	}
}

// onlyBursts reports whether a burst keeps Metacontroller busy, and every change that is under way is part of it.
func (b *bursts) onlyBursts() bool {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.forgetSettled()
	for _, share := range b.shares {
		if !share.mayWait() {
			return false
		}
	}
	return !b.hasEnded() && time.Since(b.busyAt) < pause
}

func (b *bursts) forgetSettled() {
	maps.DeleteFunc(b.shares, func(_ string, s share) bool { return time.Since(s.latest) >= passage })
}

// share counts changes in a burst.
type share struct {
	changes int
	latest  time.Time
}

func (s share) andOne() share { return share{s.changes + 1, time.Now()} }

// mayWait reports whether a share is a burst that has not ended. Large shares take turns in Metacontroller's queues, so the
// silence that ends one grows with its size: from a lull for the smallest to a whole passage for 200 changes.
func (s share) mayWait() bool {
	size := float64(s.changes) / burstChanges
	return size >= 1 && time.Since(s.latest).Seconds() < size*size*shortestLull.Seconds()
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
