package proxyset

import (
	"time"

	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/tailsyncer/tailsyncer/internal/proxy/workload"
)

// A proxy reads its config when it starts, and watches the file only once it has logged in.
// It misses a change in between, and after that it reloads only other bytes. So:
//
//  1. [Set.Refused] compares what each replica reports with its config Secret.
//  2. When a difference has lasted, it makes conditionConfigLoaded false.
//  3. While that is false, the replica's file gets other padding at each reloadInterval.

const (
	// conditionConfigLoaded is present only while it is false.
	conditionConfigLoaded = "ConfigLoaded"

	reloadInterval = 30 * time.Second
	paddings       = 16
)

// missedConfig reports whether a replica that is up says something else than its config Secret does.
func (s Set) missedConfig(r Replica) bool {
	return !s.TakingOver && s.Mode != workload.Recorder && r.up() && r.CanResume() && !r.Config.LoadedBy(r.State())
}

// mustReload reports whether a replica has missed its config for long enough to be given it again.
func (s Set) mustReload(r Replica) bool {
	return meta.IsStatusConditionFalse(s.Parent.Conditions, conditionConfigLoaded) && s.missedConfig(r)
}

// padding returns how many spaces end a replica's config file. They stay once they have served, which saves a write.
func (s Set) padding(r Replica) int {
	if !s.mustReload(r) {
		return r.Config.Padding
	}
	return 1 + int(s.Now.Unix()/int64(reloadInterval.Seconds())%paddings)
}

func (s Set) nextReload() time.Time { return s.Now.Truncate(reloadInterval).Add(reloadInterval) }
