package identity

import (
	"errors"
	"maps"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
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

// memory is what a Manager remembers about one set.
type memory struct {
	sync.Mutex
	// unseen holds, by ordinal, the keys that no request has shown in a config yet.
	unseen map[int]Key
	// lookups holds when a key was last looked up.
	lookups map[string]time.Time
	// validities holds, by device, what the API last said.
	validities map[string]validity
	failures   map[string]failure

	// lastUsed is guarded by the Manager's mutex.
	lastUsed time.Time
}

type failure struct {
	err   error
	until time.Time
}

// recall returns the memory of a set, and forgets sets that seem to be gone.
func (m *Manager) recall(parent types.UID) *memory {
	m.mutex.Lock()
	defer m.mutex.Unlock()

	now := m.clock()
	maps.DeleteFunc(m.memories, func(_ types.UID, old *memory) bool { return now.Sub(old.lastUsed) > max(keyLifetime, 2*m.interval) })
	if m.memories[parent] == nil {
		m.memories[parent] = &memory{
			unseen:     map[int]Key{},
			lookups:    map[string]time.Time{},
			validities: map[string]validity{},
			failures:   map[string]failure{},
		}
	}
	m.memories[parent].lastUsed = now
	return m.memories[parent]
}

// attempt does a task, unless it or the whole API failed a moment ago. The task's
// description completes "cannot", and tells it from other tasks.
func (p *pass) attempt(task string, do func() error) *v1alpha1.Problem {
	failures := p.memory.failures
	maps.DeleteFunc(failures, func(_ string, f failure) bool { return !p.now.Before(f.until) })

	failed, found := failures[task]
	if !found {
		failed, found = failures[anyCall]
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
		failed = p.remember(task, err)
	}
	p.returnBy(failed.until)
	// Another syncer may have met another error. With no news, repeating ours would make the status flap.
	for _, told := range p.set.Told {
		if found && strings.HasPrefix(told.Message, "cannot "+task+": ") {
			return &v1alpha1.Problem{Reason: told.Reason, Message: told.Message}
		}
	}
	return v1alpha1.Problemf(reasonFor(failed.err), "cannot %s: %v", task, failed.err)
}

func (p *pass) remember(task string, err error) failure {
	pause := refusalPause
	if reasonFor(err) == reasons.APIUnavailable {
		task, pause = anyCall, outagePause
	}
	p.memory.failures[task] = failure{err, p.clock().Add(max(pause, tailnet.RetryAfter(err)))}
	return p.memory.failures[task]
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
