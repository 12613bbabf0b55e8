package metacontroller

import (
	"slices"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

// The backoff of a failing sync is client-go's. The first waits are so short
// that they count as no time, which lets a cluster settle on a still clock.
const (
	firstBackoff   = 5 * time.Millisecond
	maxBackoff     = 1000 * time.Second
	instantRetries = 3
)

type parentKey struct {
	controller *controller
	key        apiserver.Key
}

// parent is what a controller remembers about one object of its parent kind.
type parent struct {
	parentKey
	// serial orders parents, where the order of a map would make runs differ.
	serial int

	// A parent that is wanted while busy joins the queue when its sync ends.
	wanted, busy bool
	wakeAt       time.Time
	failure      error
	failures     int

	related *relatedRules
	last    *response
}

func (m *Metacontroller) parent(c *controller, key apiserver.Key) *parent {
	p := m.parents[parentKey{c, key}]
	if p == nil {
		m.serial++
		p = &parent{parentKey: parentKey{c, key}, serial: m.serial}
		m.parents[p.parentKey] = p
	}
	return p
}

func (m *Metacontroller) parentsWhere(keep func(*parent) bool) (kept []*parent) {
	for _, p := range m.parents {
		if keep(p) {
			kept = append(kept, p)
		}
	}
	slices.SortFunc(kept, bySerial)
	return kept
}

func bySerial(a, b *parent) int { return a.serial - b.serial }

func (m *Metacontroller) enqueue(p *parent) {
	if !p.wanted && !p.busy {
		m.queue = append(m.queue, p)
	}
	p.wanted = true
}

// enqueueObject ignores an object that is gone, or of no concern to the controller.
func (m *Metacontroller) enqueueObject(c *controller, object *apiserver.Object) {
	if object != nil && c.concerns(object) {
		m.enqueue(m.parent(c, object.Key()))
	}
}

// enqueueAfter keeps only the earliest of a parent's timers.
func (m *Metacontroller) enqueueAfter(p *parent, delay time.Duration) {
	if at := m.options.Now().Add(delay); p.wakeAt.IsZero() || at.Before(p.wakeAt) {
		p.wakeAt = at
	}
}

// done ends a sync, and arranges another if it failed.
func (m *Metacontroller) done(p *parent, err error) {
	p.busy, p.failure = false, err
	if p.wanted {
		m.queue = append(m.queue, p)
	}
	if err == nil {
		p.failures = 0
		return
	}
	if p.failures++; p.failures <= instantRetries {
		m.enqueue(p)
	} else {
		m.enqueueAfter(p, min(firstBackoff<<min(p.failures-1, 20), maxBackoff))
	}
}

// NextTimer returns when a sync next falls due, or the limit if that comes first.
func (m *Metacontroller) NextTimer(limit time.Time) time.Time {
	for _, at := range m.resyncAt {
		if at.Before(limit) {
			limit = at
		}
	}
	for _, p := range m.parents {
		if !p.wakeAt.IsZero() && p.wakeAt.Before(limit) {
			limit = p.wakeAt
		}
	}
	return limit
}

// FireTimers queues the syncs that have fallen due.
func (m *Metacontroller) FireTimers() {
	now := m.options.Now()
	for _, p := range m.parentsWhere(func(p *parent) bool { return !p.wakeAt.IsZero() && !p.wakeAt.After(now) }) {
		p.wakeAt = time.Time{}
		m.enqueue(p)
	}
	for _, c := range m.controllers {
		if at, periodic := m.resyncAt[c]; periodic && !at.After(now) {
			m.resyncAt[c] = now.Add(c.resyncPeriod())
			m.resync(c, true)
		}
	}
}

// Resync queues every parent.
func (m *Metacontroller) Resync() {
	for _, c := range m.controllers {
		m.resync(c, false)
	}
}

// resync may pass over a composite that has no finalize hook and no children. Those are
// the empty Shards, whose periodic syncs would be most of a long wait.
func (m *Metacontroller) resync(c *controller, skipIdle bool) {
	skipIdle = skipIdle && c.Kind == webhook.Composite && !c.has(webhook.Finalize)
	for _, object := range m.cache.Find(c.parent.Any()) {
		if p := m.parent(c, object.Key()); !skipIdle || p.last == nil || len(p.last.desired) > 0 || p.failure != nil {
			m.enqueueObject(c, object)
		}
	}
}
