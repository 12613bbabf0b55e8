// Package metacontroller behaves as Metacontroller v4.17 does with server-side apply,
// on one thread and a virtual clock. A parent is synced only when the real one would sync it,
// from caches that can be made to lag, so a missing watch or a race shows.
package metacontroller

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// Options say what a Metacontroller runs.
type Options struct {
	Server    *apiserver.Server
	Manifests []*Manifest
	Now       func() time.Time
	// Call reaches the hook at /v1/<route>/<operation>.
	Call func(ctx context.Context, route string, operation webhook.Operation, body []byte) ([]byte, error)
}

// Metacontroller is one run of the process: all of its state is lost with it.
type Metacontroller struct {
	options     Options
	controllers []*controller

	// cache is what the informers have seen, and backlog what they have yet to.
	cache   *apiserver.Index
	backlog []apiserver.Change
	lagging map[*apiserver.Resource]bool
	// withheld are the changes that passed the test withholds.
	withheld  []apiserver.Change
	withholds func(*apiserver.Object) bool

	parents map[parentKey]*parent
	// interested finds the parents whose related rules may match an object.
	interested map[apiserver.Term][]*parent
	queue      []*parent
	resyncAt   map[*controller]time.Time
	applied    map[apiserver.Key]application
	serial     int
}

// Start lists the server's objects. Every later change must be passed to Observe.
func Start(options Options) (*Metacontroller, error) {
	m := &Metacontroller{
		options: options, cache: apiserver.NewIndex(), lagging: map[*apiserver.Resource]bool{},
		parents: map[parentKey]*parent{}, interested: map[apiserver.Term][]*parent{},
		resyncAt: map[*controller]time.Time{}, applied: map[apiserver.Key]application{},
	}
	for _, manifest := range options.Manifests {
		for _, rule := range manifest.Spec.Resources {
			c, err := newController(manifest, rule, options.Server)
			if err != nil {
				return nil, fmt.Errorf("%s %s: %w", manifest.Kind, manifest.Metadata.Name, err)
			}
			m.controllers = append(m.controllers, c)
			if c.resyncPeriod() > 0 {
				m.resyncAt[c] = options.Now().Add(c.resyncPeriod())
			}
		}
	}
	for _, resource := range options.Server.Resources() {
		for _, object := range options.Server.Find(resource.Any()) {
			m.Observe(apiserver.Change{New: object})
		}
	}
	return m, nil
}

// Observe takes note of a change on the server.
func (m *Metacontroller) Observe(change apiserver.Change) { m.backlog = append(m.backlog, change) }

// Lag keeps a resource's cache as it now is, until CatchUp.
func (m *Metacontroller) Lag(ctx context.Context, resource *apiserver.Resource) {
	m.deliver(ctx)
	m.lagging[resource] = true
}

// CatchUp ends every Lag.
func (m *Metacontroller) CatchUp() { clear(m.lagging) }

// Withhold keeps from the caches each change to an object that passes a test. Those that were kept back so far are tested again.
func (m *Metacontroller) Withhold(test func(*apiserver.Object) bool) {
	m.backlog, m.withheld, m.withholds = append(m.withheld, m.backlog...), nil, test
}

// Release ends [Metacontroller.Withhold], and lets the changes through in an order of their objects.
func (m *Metacontroller) Release(compare func(a, b *apiserver.Object) int) {
	slices.SortStableFunc(m.withheld, func(a, b apiserver.Change) int { return compare(a.Latest(), b.Latest()) })
	m.Withhold(nil)
}

// Waiting returns the number of parents that are ready to be synced.
func (m *Metacontroller) Waiting(ctx context.Context) int {
	m.deliver(ctx)
	return len(m.queue)
}

// Queue returns the route of each waiting parent's controller, by position.
func (m *Metacontroller) Queue(ctx context.Context) []string {
	routes := make([]string, m.Waiting(ctx))
	for i, p := range m.queue {
		routes[i] = p.controller.route
	}
	return routes
}

// Begin starts the sync of the parent at a position in the queue, counted round
// and round. It returns nil if none is waiting.
func (m *Metacontroller) Begin(ctx context.Context, position int) *Sync {
	if m.Waiting(ctx) == 0 {
		return nil
	}
	position %= len(m.queue)
	p := m.queue[position]
	m.queue = slices.Delete(m.queue, position, position+1)
	p.wanted, p.busy = false, true

	sync := &Sync{m: m, state: p, controller: p.controller}
	sync.err = sync.prepare(ctx)
	return sync
}

// Failure is a parent whose last sync failed.
type Failure struct {
	Parent apiserver.Key
	Err    error
}

func (f Failure) Error() string { return fmt.Sprintf("sync %s: %v", f.Parent, f.Err) }

// Failures returns what Metacontroller would now be reporting as SyncError Events.
func (m *Metacontroller) Failures() (failures []Failure) {
	for _, p := range m.parentsWhere(func(p *parent) bool { return p.failure != nil }) {
		failures = append(failures, Failure{p.key, p.failure})
	}
	return failures
}
