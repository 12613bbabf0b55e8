package identity

import (
	"errors"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/expiring"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/internal/tailnetpolicy"
)

const (
	// patience is how long a sync goes on starting tasks, since changes of backend wait
	// behind it. One that has begun is never cut short: that would lose the key it minted.
	patience = 3 * time.Second
	// outagePause is how long no call is made after one went unanswered.
	outagePause = 15 * time.Second
	// refusalPause is how long a call that was turned down is not repeated.
	refusalPause = time.Minute

	// anyCall stands for every call among the failures.
	anyCall = ""
)

var errSlow = errors.New("the Tailscale API is slow, so its calls take turns")

// memory is what a Manager remembers about one set. A sync holds its lock throughout.
type memory struct {
	sync.Mutex
	// unseen holds, by ordinal, the keys that no request has shown in a config yet.
	unseen map[int]Key
	// validities holds, by device ID, what the API last said.
	validities map[string]validity
	// lookedUp holds the IDs of the keys that were looked up within keyLifetime.
	lookedUp expiring.Cache[string, struct{}]
	// failures holds, by task, the errors that are too recent to try again.
	failures expiring.Cache[string, failure]
}

type failure struct {
	err   error
	until time.Time
}

// recall returns the memory of a set. That of a set that is no longer synced expires.
func (m *Manager) recall(parent types.UID) *memory {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	recalled, found := m.memories.Get(parent)
	if !found {
		recalled = &memory{
			unseen:     map[int]Key{},
			validities: map[string]validity{},
			lookedUp:   expiring.New[string, struct{}](m.clock),
			failures:   expiring.New[string, failure](m.clock),
		}
	}
	m.memories.Set(parent, recalled, max(keyLifetime, 2*m.interval))
	return recalled
}

// attempt does a task, unless it or the whole API failed a moment ago. The task's
// description completes "cannot", and tells it from other tasks.
func (p *pass) attempt(task string, do func() error) *v1alpha1.Problem {
	failed, found := p.memory.failures.Get(task)
	if !found {
		failed, found = p.memory.failures.Get(anyCall)
	}
	if !found && p.clock().Sub(p.now) >= patience {
		failed, found = failure{errSlow, p.now.Add(time.Second)}, true
	}
	if !found {
		err := do()
		if err == nil {
			return nil
		}
		p.log.Warn().Err(err).Msg("Cannot " + task)
		failed = p.noteFailure(task, err)
	}
	p.returnBy(failed.until)
	// The status may have another syncer's error for this task. Replacing it with a remembered one would make the status flap.
	for _, told := range p.set.Conditions {
		if found && strings.HasPrefix(told.Message, "cannot "+task+": ") {
			return &v1alpha1.Problem{Reason: told.Reason, Message: told.Message}
		}
	}
	if tailnet.IsTagRefusal(failed.err) {
		return v1alpha1.Problemf(reasons.APIRefused, "cannot %s: %v; %s", task, failed.err, tailnetpolicy.HowToOwn(p.set.Tags))
	}
	return v1alpha1.Problemf(reasonFor(failed.err), "cannot %s: %v", task, failed.err)
}

func (p *pass) noteFailure(task string, err error) failure {
	pause := refusalPause
	if reasonFor(err) == reasons.APIUnavailable {
		task, pause = anyCall, outagePause
	}
	pause = max(pause, tailnet.RetryAfter(err))
	failed := failure{err, p.clock().Add(pause)}
	p.memory.failures.Set(task, failed, pause)
	return failed
}

func reasonFor(err error) string {
	switch {
	case errors.Is(err, errForeign):
		return reasons.ForeignDevice
	case tailnet.IsRefused(err):
		return reasons.APIRefused
	default:
		return reasons.APIUnavailable
	}
}
