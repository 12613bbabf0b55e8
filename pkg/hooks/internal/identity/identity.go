// Package identity looks after the tailnet identities of a set's replicas: it
// mints their auth keys, and records, retags and deletes their devices.
package identity

import (
	"context"
	"sync"
	"time"

	"github.com/rs/zerolog"
	"k8s.io/apimachinery/pkg/types"

	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

// Set is a set of proxies as it was observed.
type Set struct {
	// Name and UID are those of its parent.
	Name string
	UID  types.UID
	// Size is how many replicas it should have.
	Size int
	// Hostname returns the name that a replica asks for on the tailnet.
	Hostname func(ordinal int) string
	// Recorded and Logins are those in the parent's status.
	Recorded []tailscale.Identity
	Logins   []tailscale.Login
	// Tags are those that its devices should have, sorted.
	Tags []string
	// Replicas are by ordinal, those on their way out included.
	Replicas []Replica
	// KeepDevices leaves alone every replica that has a device.
	KeepDevices bool
}

// Replica is one proxy of a set.
type Replica struct {
	*replica.Replica
	// Key is the one in its config.
	Key   Key
	Stage Stage
}

// Stage is where a replica stands with its set.
type Stage int

// The stages of a replica.
const (
	// Wanted is within the set's size.
	Wanted Stage = iota
	// Leaving is not, but its Pod may still run.
	Leaving
	// Gone has no Pod, and will get none.
	Gone
)

// Outcome is how far the tailnet could be brought in line with a set.
type Outcome struct {
	// Keys holds the key for each replica's config, which may be the zero Key.
	Keys []Key
	// Identities are the devices that are not known to be deleted.
	Identities []tailscale.Identity
	// Logins are the keys that may have made further devices.
	Logins []tailscale.Login
	// Offline are the ordinals of the replicas that could not log in, though their devices are valid.
	Offline []int
	// KeyProblem, DeleteProblem and TagProblem say what could not be done.
	KeyProblem, DeleteProblem, TagProblem *v1alpha1.Problem
	// Due is when there will be more to do, if ever.
	Due time.Time
}

// Manager talks to the Tailscale API on behalf of sets. What it remembers
// saves calls, and makes up for a stale status.
type Manager struct {
	now func() time.Time
	log zerolog.Logger

	mutex    sync.Mutex
	memories map[types.UID]*memory
}

// NewManager returns a Manager that remembers nothing yet.
func NewManager(now func() time.Time, log zerolog.Logger) *Manager {
	return &Manager{now: now, log: log, memories: map[types.UID]*memory{}}
}

// Reconcile makes the calls that a set needs, which for a settled one is none.
// Once the API has taken a few seconds, it leaves the rest for the next sync.
func (m *Manager) Reconcile(ctx context.Context, api tailnet.API, set Set) Outcome {
	p := &pass{
		api:    api,
		log:    m.log.With().Str("parent", set.Name).Logger(),
		now:    m.now(),
		clock:  m.now,
		set:    set,
		memory: m.recall(set.UID),
	}
	p.memory.Lock()
	defer p.memory.Unlock()

	for _, proxy := range set.Replicas {
		p.Keys = append(p.Keys, p.keyFor(ctx, proxy))
	}
	for _, identity := range p.traceLogins(ctx, record(set, p.memory.identities)) {
		if p.tend(ctx, &identity) {
			p.Identities = append(p.Identities, identity)
		}
	}
	p.memory.identities, p.memory.logins = p.Identities, p.Logins
	return p.Outcome
}

// Record returns a set's identities and logins, and makes no call.
func (m *Manager) Record(set Set) Outcome {
	memory := m.recall(set.UID)
	memory.Lock()
	defer memory.Unlock()
	memory.identities = record(set, memory.identities)
	memory.logins = openLogins(set, nil, memory.identities, memory)
	return Outcome{Identities: memory.identities, Logins: memory.logins}
}

// pass is one run of Reconcile.
type pass struct {
	Outcome

	api    tailnet.API
	log    zerolog.Logger
	now    time.Time
	clock  func() time.Time
	set    Set
	memory *memory
}

func (p *pass) returnBy(due time.Time) {
	if !due.IsZero() && (p.Due.IsZero() || due.Before(p.Due)) {
		p.Due = due
	}
}

// replica takes an ordinal from a record, which may be of a replica that has left no other trace.
func (p *pass) replica(ordinal int) Replica {
	if ordinal < 0 || ordinal >= len(p.set.Replicas) {
		return Replica{Stage: Gone}
	}
	return p.set.Replicas[ordinal]
}
