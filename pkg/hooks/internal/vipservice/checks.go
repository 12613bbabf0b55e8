package vipservice

import (
	"hash/fnv"
	"maps"
	"reflect"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// statusLag is the longest that a status we returned is expected to take to come back to us.
const statusLag = time.Minute

// check is what the latest calls to the Tailscale API found for a name.
type check struct {
	// at is when the Tailscale Service was read, and unsure asks for another look soon.
	at     time.Time
	unsure bool
	// refusals counts the times in a row that the API has refused to make the Tailscale Service as it is now wanted.
	refusals int
	hosts    hostsCheck
	// result was answered, at that time, to a request whose status was basis.
	basis, result v1alpha1.Registration
	answered      time.Time
}

// checks only saves calls. The time of a drift check cannot go in the status,
// where it would be a write, and forgetting it costs at most one early check.
type checks struct {
	started   time.Time
	retention time.Duration

	mutex sync.Mutex
	byUID map[types.UID]check
	swept time.Time
}

func newChecks(started time.Time, retention time.Duration) *checks {
	return &checks{started: started, retention: max(retention, statusLag), byUID: map[types.UID]check{}, swept: started}
}

// last returns the latest that is known about a name. That is its status, unless
// the status is one that we have just answered.
func (c *checks) last(service *v1alpha1.VIPService, now time.Time) check {
	c.mutex.Lock()
	last, found := c.byUID[service.UID]
	c.mutex.Unlock()

	if !found {
		last.at = c.started
		if service.CreationTimestamp.After(c.started) {
			last.at = service.CreationTimestamp.Time
		}
	}
	if !found || now.Sub(last.answered) > statusLag || !reflect.DeepEqual(last.basis, service.Status.Registration) {
		last.result = service.Status.Registration
	}
	return last
}

func (c *checks) remember(service *v1alpha1.VIPService, latest check, now time.Time) check {
	latest.basis, latest.answered = service.Status.Registration, now
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.byUID[service.UID] = latest
	if now.Sub(c.swept) > c.retention {
		c.swept = now
		maps.DeleteFunc(c.byUID, func(_ types.UID, old check) bool { return now.Sub(old.answered) > c.retention })
	}
	return latest
}

func (c *checks) forget(uid types.UID) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	delete(c.byUID, uid)
}

// nextTurn returns a name's first turn after a time. Turns come once a period,
// at an offset drawn from the name, so they are spread evenly, and fall at the
// same moments for every replica of the syncer and across restarts.
func nextTurn(hostname string, after time.Time, period time.Duration) time.Time {
	hash := fnv.New64a()
	hash.Write([]byte(hostname))
	const golden = 0x9e3779b97f4a7c15 // Scatters the hashes of names that differ in one digit.
	offset := time.Duration(hash.Sum64() * golden >> 1)

	turn := after.Truncate(period).Add(offset % period)
	if !turn.After(after) {
		turn = turn.Add(period)
	}
	return turn
}
