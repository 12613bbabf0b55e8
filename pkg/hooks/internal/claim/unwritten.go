package claim

import (
	"maps"
	"strings"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"tailscale.com/util/mak"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// writeGrace is how long an Exposure may differ from the hook's answer.
const writeGrace = 30 * time.Second

// Unwritten remembers since when each Exposure has differed from the hook's
// answer. Every change begins that way, so keeping the time on the source would
// cost each change two writes. Forgetting it only delays a report, and one that
// was made stays. The zero value is ready for use.
type Unwritten struct {
	mutex  sync.Mutex
	byName map[string]difference
	swept  time.Time
}

type difference struct {
	// version is that of the observed Exposure, or empty if there is none.
	version     string
	first, last time.Time
}

// over reports whether a difference may have ended unseen, in a call to another replica.
func (d difference) over(now time.Time) bool { return now.Sub(d.last) > 4*writeGrace }

func (u *Unwritten) since(name, version string, now time.Time) time.Time {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	if now.Sub(u.swept) > writeGrace {
		maps.DeleteFunc(u.byName, func(_ string, old difference) bool { return old.over(now) })
		u.swept = now
	}
	known, found := u.byName[name]
	if !found || known.version != version || known.over(now) {
		known = difference{version: version, first: now}
	}
	known.last = now
	mak.Set(&u.byName, name, known)
	return known.first
}

func (u *Unwritten) forget(name string) {
	u.mutex.Lock()
	defer u.mutex.Unlock()
	delete(u.byName, name)
}

// checkWritten compares an Exposure with the one observed, since Metacontroller
// never tells a hook that a child was refused. It returns the problem of a lasting
// difference, or how long a new one has left.
func (s *Source) checkWritten(wanted *v1alpha1.Exposure) (problem *v1alpha1.Problem, left time.Duration) {
	observed, step, version := s.Exposures.Get(wanted.Namespace, wanted.Name), "created", ""
	if observed != nil {
		if equality.Semantic.DeepEqual(observed.Spec, wanted.Spec) {
			s.Unwritten.forget(wanted.Name)
			return nil, 0
		}
		step, version = "updated", observed.ResourceVersion
	}

	problem = v1alpha1.Problemf(reasons.ClaimNotWritten,
		"Exposure %s has not been %s; a quota or an admission policy may be refusing it, as this object's SyncError Events would say", wanted.Name, step)
	left = s.Unwritten.since(wanted.Name, version, s.Now).Add(writeGrace).Sub(s.Now)
	if left > 0 && !strings.Contains(s.Object.Annotations[names.AnnotationStatus], problem.String()) {
		return nil, left
	}
	return problem, 0
}
