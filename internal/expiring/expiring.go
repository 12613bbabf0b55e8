// Package expiring gives apimachinery's expiring cache typed entries, and the clock that the hooks are given.
package expiring

import (
	"time"

	"k8s.io/apimachinery/pkg/util/cache"
	"k8s.io/utils/clock"
)

// Cache is a map whose entries expire. It is safe for concurrent use.
type Cache[K comparable, V any] struct{ entries *cache.Expiring }

// New returns an empty cache.
func New[K comparable, V any](now func() time.Time) Cache[K, V] {
	return Cache[K, V]{cache.NewExpiringWithClock(nowClock{now: now})}
}

// Get returns an entry that has not expired, or the zero value.
func (c Cache[K, V]) Get(key K) (value V, found bool) {
	entry, found := c.entries.Get(key)
	value, _ = entry.(V)
	return value, found
}

// Set stores an entry for a time.
func (c Cache[K, V]) Set(key K, value V, lifetime time.Duration) { c.entries.Set(key, value, lifetime) }

// Delete removes an entry, if there is one.
func (c Cache[K, V]) Delete(key K) { c.entries.Delete(key) }

// nowClock replaces Now, which is the only method of a clock that the cache calls.
type nowClock struct {
	clock.RealClock
	now func() time.Time
}

func (c nowClock) Now() time.Time { return c.now() }
