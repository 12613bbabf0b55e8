// Package unapplied finds the children that a hook asks for in vain. Metacontroller
// never tells a hook that a quota or a policy engine has refused one.
package unapplied

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"tailscale.com/util/mak"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

const (
	// Patience is how long a child may differ from what was asked for.
	Patience = 30 * time.Second
	// forgetAfter is longer than any controller's resync period. A difference that was not seen for so long may
	// have ended meanwhile, in a call to another replica.
	forgetAfter = 5 * time.Minute
)

// Difference is a child that is missing, or not as it was asked for.
type Difference struct {
	Kind string
	// Name has the namespace before it, if there is one.
	Name string
	// Version is the resourceVersion that was observed, or "" if the child is missing.
	// While that moves on, the child is being written, and only lags.
	Version string
}

// kindProxy sorts after every kind of child, whose refusal may be the cause.
const kindProxy = "proxy"

// MissedConfig is the difference between a Pod's proxy and a version of its config Secret.
func MissedConfig(pod, version string) Difference {
	return Difference{Kind: kindProxy, Name: pod, Version: version}
}

// Problem tells of the difference.
func (d Difference) Problem() *v1alpha1.Problem {
	if d.Kind == kindProxy {
		return v1alpha1.Problemf(reasons.ConfigNotLoaded,
			"the proxy in Pod %s has not loaded its latest config, and is being given it again; if this lasts, read the Pod's log", d.Name)
	}
	verb := "updated"
	if d.Version == "" {
		verb = "created"
	}
	return v1alpha1.Problemf(reasons.ChildRefused,
		"%s %s could not be %s as asked; a quota or an admission policy may refuse it, and the SyncError Events say which", d.Kind, d.Name, verb)
}

// Tracker remembers since when children have differed. Forgetting only delays
// a report. It is safe for concurrent use, and its zero value is ready.
type Tracker struct {
	mutex   sync.Mutex
	parents map[types.UID]record
}

type record struct {
	checked time.Time
	since   map[Difference]time.Time
}

// Lasting takes all of a parent's differences. It returns, in order, those that have
// lasted or that its conditions tell of already, and when the next will have, if ever.
func (t *Tracker) Lasting(parent types.UID, differences []Difference, told []metav1.Condition, now time.Time) (lasting []Difference, due time.Time) {
	for difference, since := range t.Since(parent, differences, now) {
		switch end := since.Add(Patience); {
		case !now.Before(end), tellsOf(told, difference):
			lasting = append(lasting, difference)
		case due.IsZero() || end.Before(due):
			due = end
		}
	}
	slices.SortFunc(lasting, func(a, b Difference) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
	return lasting, due
}

func tellsOf(conditions []metav1.Condition, difference Difference) bool {
	return slices.ContainsFunc(conditions, func(c metav1.Condition) bool {
		return strings.Contains(c.Message, difference.Name) && strings.Contains(c.Message, difference.Problem().Message)
	})
}

// Since takes all of a parent's differences, and returns when each was first seen.
func (t *Tracker) Since(parent types.UID, differences []Difference, now time.Time) map[Difference]time.Time {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if len(differences) == 0 {
		delete(t.parents, parent)
		return nil
	}
	if last := t.parents[parent]; now.Sub(last.checked) > forgetAfter {
		maps.DeleteFunc(t.parents, func(_ types.UID, old record) bool { return now.Sub(old.checked) > forgetAfter })
	}
	since := make(map[Difference]time.Time, len(differences))
	for _, difference := range differences {
		since[difference] = cmp.Or(t.parents[parent].since[difference], now)
	}
	mak.Set(&t.parents, parent, record{checked: now, since: since})
	return since
}
