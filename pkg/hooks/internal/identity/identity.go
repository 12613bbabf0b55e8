// Package identity looks after the tailnet identities of a set's replicas: it
// mints their auth keys, and records, retags and deletes their devices.
package identity

import (
	"context"
	"sync"
	"time"

	"github.com/rs/zerolog"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/expiring"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

// Observed is a set of proxies as one request shows it.
type Observed struct {
	// Name and UID are those of its parent.
	Name string
	UID  types.UID
	// Hostname returns the name that a replica asks for on the tailnet.
	Hostname func(ordinal int) string
	// Recorded, Logins and Conditions are those in the parent's status.
	Conditions []metav1.Condition
	Recorded   []tailscale.Identity
	Logins     []tailscale.Login
	// Tags are those that its devices should have, sorted.
	Tags []string
	// Replicas are by ordinal, those on their way out included.
	Replicas []Member
	// TakingOver leaves alone every replica that has a device.
	TakingOver bool
	// NoKeys mints no key, and withdraws those that are not yet spent.
	NoKeys bool
	// Silent says that the replicas' program may never ask for a key.
	Silent bool
	// Lists is set if the replicas do not write their names and addresses down. It reports whether the parent's
	// status describes a device as the API did. A device that is not listed so is looked up at once.
	Lists func(tailnet.Device) bool
}

// Member is one replica of a set, with its key.
type Member struct {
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
	// Devices holds, by ID, what the API last said of the replicas' devices. It lacks those that could not be looked up.
	Devices map[string]tailnet.Device
	// Restart are the ordinals of the replicas whose Pods run on with an invalid device.
	Restart []int
	// Retagging says that a device gets new tags once the status shows them.
	Retagging bool
	// KeyProblem, DeleteProblem and TagProblem say what could not be done.
	KeyProblem, DeleteProblem, TagProblem *v1alpha1.Problem
	// Due is when there will be more to do, if ever.
	Due time.Time
}

// Manager talks to the Tailscale API on behalf of sets. What it remembers only saves
// calls: all that decides an outcome is in the request, so any syncer can answer.
type Manager struct {
	// interval is how often a device that seems well is looked up.
	interval time.Duration
	clock    func() time.Time
	started  time.Time
	log      zerolog.Logger

	// mutex makes sure that two syncs of a set find the same memory.
	mutex    sync.Mutex
	memories expiring.Cache[types.UID, *memory]
}

// NewManager returns a Manager that remembers nothing yet.
func NewManager(driftInterval time.Duration, now func() time.Time, log zerolog.Logger) *Manager {
	return &Manager{interval: driftInterval, clock: now, started: now(), log: log, memories: expiring.New[types.UID, *memory](now)}
}

// Reconcile makes the calls that a set needs: for a settled one, a look at each device once a drift
// interval. Once the API has taken a few seconds, it leaves the rest for the next sync.
func (m *Manager) Reconcile(ctx context.Context, api tailnet.API, set Observed) Outcome {
	log := m.log.With().Str("parent", set.Name).Logger()
	p := &pass{Manager: m, api: api, log: log, now: m.clock(), set: set, memory: m.recall(set.UID)}
	p.memory.Lock()
	defer p.memory.Unlock()

	identities := record(set)
	for i := range identities {
		p.inspect(ctx, &identities[i])
	}
	for _, proxy := range set.Replicas {
		p.Keys = append(p.Keys, p.keyFor(ctx, proxy, identities))
	}
	for _, identity := range p.traceLogins(ctx, identities) {
		if p.tend(ctx, &identity) {
			p.Identities = append(p.Identities, identity)
		}
	}
	for ordinal, proxy := range set.Replicas {
		if p.Keys[ordinal].ID != proxy.Key.ID && p.Keys[ordinal].ID != "" && p.nameTaken(proxy) {
			p.Keys[ordinal] = proxy.Key
		}
		if p.needsRestart(proxy) {
			p.Restart = append(p.Restart, ordinal)
		}
	}
	return p.Outcome
}

// Record returns a set's identities and logins, and makes no call.
func Record(set Observed) Outcome {
	identities := record(set)
	return Outcome{Identities: identities, Logins: openLogins(set, nil, identities)}
}

// pass is one run of Reconcile.
type pass struct {
	*Manager
	Outcome

	api    tailnet.API
	log    zerolog.Logger
	now    time.Time
	set    Observed
	memory *memory
}

func (p *pass) returnBy(due time.Time) {
	if !due.IsZero() && (p.Due.IsZero() || due.Before(p.Due)) {
		p.Due = due
	}
}

// replica returns the replica that a record names. If only the record is left of it, it is gone.
func (p *pass) replica(ordinal int) Member {
	if ordinal < 0 || ordinal >= len(p.set.Replicas) {
		return Member{Stage: Gone}
	}
	return p.set.Replicas[ordinal]
}
