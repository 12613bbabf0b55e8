package tailnet

import "time"

// Health is what the latest calls showed of the API as a whole.
type Health struct {
	// Err is why calls fail, or nil if they work.
	Err error
	// At is when that was last seen. It is zero before the first call.
	At time.Time
}

// Cause sums up why the API cannot be used.
type Cause string

// The causes.
const (
	CauseCredentials Cause = "credentials"
	CauseRefused     Cause = "refused"
	CauseUnavailable Cause = "unavailable"
)

// Causes lists them.
var Causes = []Cause{CauseCredentials, CauseRefused, CauseUnavailable}

// Cause is empty if the API works.
func (h Health) Cause() Cause {
	switch {
	case h.Err == nil:
		return ""
	case IsCredentials(h.Err):
		return CauseCredentials
	case IsRefused(h.Err):
		return CauseRefused
	default:
		return CauseUnavailable
	}
}

// Recent reports whether the health can be gone by. A failed call is tried again
// within minutes, so an older failure means that nothing needs the API any more.
func (h Health) Recent(now time.Time) bool { return now.Sub(h.At) < 5*time.Minute }

// Health implements API.
func (c *Client) Health() Health {
	c.breaker.mutex.Lock()
	defer c.breaker.mutex.Unlock()
	return c.breaker.health
}
