package expiring_test

import (
	"testing"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/expiring"
)

func TestEntriesExpireByTheGivenClock(t *testing.T) {
	now := time.Unix(0, 0)
	cache := expiring.New[string, int](func() time.Time { return now })
	cache.Set("short", 1, time.Minute)
	cache.Set("long", 2, time.Hour)
	cache.Set("deleted", 3, time.Hour)
	cache.Delete("deleted")
	now = now.Add(time.Minute)
	for key, want := range map[string]int{"short": 0, "long": 2, "deleted": 0} {
		if got, found := cache.Get(key); got != want || found != (want != 0) {
			t.Errorf("%s: got %d and %t, want %d", key, got, found, want)
		}
	}
}
