// Package unapplied finds the children that a hook asks for in vain. Metacontroller
// never tells a hook that a quota or a policy engine has refused one.
package unapplied

import (
	"cmp"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/expiring"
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

// Tracker remembers since when children have differed. Forgetting only delays a report. It is safe for concurrent use.
type Tracker struct {
	now     func() time.Time
	parents expiring.Cache[types.UID, map[Difference]time.Time]
}

// NewTracker returns a Tracker that goes by a clock.
func NewTracker(now func() time.Time) *Tracker {
	return &Tracker{now, expiring.New[types.UID, map[Difference]time.Time](now)}
}

// Lasting takes all of a parent's differences. It returns, in order, those that have
// lasted or that its conditions tell of already, and when the next will have, if ever.
func (t *Tracker) Lasting(parent types.UID, differences []Difference, told []metav1.Condition) (lasting []Difference, due time.Time) {
	now := t.now()
	for difference, since := range t.Since(parent, differences) {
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
func (t *Tracker) Since(parent types.UID, differences []Difference) map[Difference]time.Time {
	if len(differences) == 0 {
		t.parents.Delete(parent)
		return nil
	}
	last, _ := t.parents.Get(parent)
	since := make(map[Difference]time.Time, len(differences))
	for _, difference := range differences {
		since[difference] = cmp.Or(last[difference], t.now())
	}
	t.parents.Set(parent, since, forgetAfter)
	return since
}

// Covers reports whether a spec has all that is wanted, given pointers to two structs.
// It compares them as JSON, where a field that is left to its default is absent. A list's
// objects may be in any order, as an apply may keep the order that it found.
func Covers(observed, wanted any) bool {
	have, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(observed) // Both were or will be JSON.
	want, _ := runtime.DefaultUnstructuredConverter.ToUnstructured(wanted)
	return covers(have, want)
}

func covers(have, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		fields, _ := have.(map[string]any)
		for key, field := range want {
			if !covers(fields[key], field) {
				return false
			}
		}
		return true
	case []any:
		items, _ := have.([]any)
		for i, wanted := range want {
			candidates := items
			if _, isObject := wanted.(map[string]any); !isObject {
				candidates = items[min(i, len(items)):min(i+1, len(items))]
			}
			if !slices.ContainsFunc(candidates, func(item any) bool { return covers(item, wanted) }) {
				return false
			}
		}
		return true
	default:
		return want == nil || want == "" || want == have
	}
}
