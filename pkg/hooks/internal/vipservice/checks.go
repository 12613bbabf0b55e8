package vipservice

import (
	"hash/fnv"
	"reflect"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/expiring"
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
	byUID     expiring.Cache[types.UID, check]
}

func newChecks(now func() time.Time, retention time.Duration) *checks {
	return &checks{started: now(), retention: max(retention, statusLag), byUID: expiring.New[types.UID, check](now)}
}

// last returns the latest that is known about a name. If the request still has the status
// that we replaced within statusLag, it is stale, and the remembered result is used.
func (c *checks) last(service *v1alpha1.VIPService, now time.Time) check {
	last, found := c.byUID.Get(service.UID)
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
	c.byUID.Set(service.UID, latest, c.retention)
	return latest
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
