// Package identity looks after the tailnet identities of a group's replicas: it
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

// Group is a ProxyGroup as it was observed.
type Group struct {
	*tailscale.ProxyGroup
	// Tags are those that its devices should have, sorted.
	Tags []string
	// Members are its replicas by ordinal, those on their way out included.
	Members []Member
	// KeepDevices leaves alone every replica that has a device.
	KeepDevices bool
}

// Member is one replica.
type Member struct {
	*replica.Replica
	// Key is the one in its config.
	Key   Key
	Stage Stage
}

// Stage is where a replica stands with its group.
type Stage int

// The stages of a replica.
const (
	// Wanted is within the group's size.
	Wanted Stage = iota
	// Leaving is not, but its Pod may still run.
	Leaving
	// Gone has no Pod, and will get none.
	Gone
)

// Outcome is how far the tailnet could be brought in line with a group.
type Outcome struct {
	// Keys holds the key for each member's config, which may be the zero Key.
	Keys []Key
	// Identities are the devices that are not known to be deleted.
	Identities []tailscale.Identity
	// KeyProblem, DeleteProblem and TagProblem say what could not be done.
	KeyProblem, DeleteProblem, TagProblem *v1alpha1.Problem
	// Due is when there will be more to do, if ever.
	Due time.Time
}

// Keeper talks to the Tailscale API on behalf of groups. What it remembers
// saves calls, and makes up for a stale status.
type Keeper struct {
	api tailnet.API
	now func() time.Time
	log zerolog.Logger

	mutex    sync.Mutex
	memories map[types.UID]*memory
}

// NewKeeper returns a Keeper that remembers nothing yet.
func NewKeeper(api tailnet.API, now func() time.Time, log zerolog.Logger) *Keeper {
	return &Keeper{api: api, now: now, log: log, memories: map[types.UID]*memory{}}
}

// Reconcile makes the calls that a group needs, which for a settled one is none.
// It takes a few seconds at most, however the API behaves.
func (k *Keeper) Reconcile(ctx context.Context, group Group) Outcome {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()

	v := &visit{
		api:    k.api,
		log:    k.log.With().Str("proxyGroup", group.Name).Logger(),
		now:    k.now(),
		group:  group,
		memory: k.recall(group.UID),
	}
	v.memory.Lock()
	defer v.memory.Unlock()

	for _, member := range group.Members {
		v.Keys = append(v.Keys, v.keyFor(ctx, member))
	}
	for _, identity := range record(group, v.memory.identities) {
		if v.tend(ctx, &identity) {
			v.Identities = append(v.Identities, identity)
		}
	}
	v.memory.identities = v.Identities
	return v.Outcome
}

// visit is one run of Reconcile.
type visit struct {
	Outcome

	api    tailnet.API
	log    zerolog.Logger
	now    time.Time
	group  Group
	memory *memory
}

func (v *visit) returnBy(due time.Time) {
	if !due.IsZero() && (v.Due.IsZero() || due.Before(v.Due)) {
		v.Due = due
	}
}
