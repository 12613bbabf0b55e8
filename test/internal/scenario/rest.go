package scenario

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/go-cmp/cmp"
)

var restCommands = map[string]command{
	"settle":           {"", func(r *run, _ *step) error { return r.Settle(r.ctx) }},
	"snapshot":         {"", func(r *run, _ *step) error { return r.takeSnapshot() }},
	"expect unchanged": {"[REF...]", func(r *run, s *step) error { return r.checkUnchanged(s.args) }},
}

// snapshot is every object but Events, and the count of writes to the tailnet.
type snapshot struct {
	objects map[ref]object
	writes  int
}

func (r *run) look() (snapshot, error) {
	now := snapshot{objects: map[ref]object{}, writes: r.Tailnet().Writes()}
	for _, kind := range kinds {
		if kind.name == "Event" {
			continue
		}
		found, err := r.find(ref{kind: kind})
		if err != nil {
			return now, err
		}
		for _, item := range found {
			now.objects[kind.ref(item.GetNamespace(), item.GetName())] = objectView(item)
		}
	}
	return now, nil
}

func (r *run) takeSnapshot() (err error) {
	if err := r.Settle(r.ctx); err != nil {
		return err
	}
	r.snapshot, err = r.look()
	return err
}

// checkUnchanged compares the named objects, or else everything, with the snapshot.
func (r *run) checkUnchanged(refs []string) error {
	if r.snapshot.objects == nil {
		return mistakef("there was no snapshot")
	}
	if err := r.Settle(r.ctx); err != nil {
		return err
	}
	now, err := r.look()
	if err != nil {
		return err
	}
	if len(refs) == 0 {
		return r.snapshot.compare(now)
	}
	for _, text := range refs {
		err = errors.Join(err, r.each(text, nil, func(target ref) error { return r.snapshot.compareObject(now, target) }))
	}
	return err
}

func (s snapshot) compare(now snapshot) error {
	if now.writes != s.writes {
		return fmt.Errorf("there were %d writes to the tailnet", now.writes-s.writes)
	}
	targets := slices.AppendSeq(slices.Collect(maps.Keys(s.objects)), maps.Keys(now.objects))
	slices.SortFunc(targets, func(a, b ref) int { return strings.Compare(a.String(), b.String()) })
	for _, target := range targets {
		if err := s.compareObject(now, target); err != nil {
			return err
		}
	}
	return nil
}

func (s snapshot) compareObject(now snapshot, target ref) error {
	before, after := s.objects[target], now.objects[target]
	if field(before, "metadata", "resourceVersion") == field(after, "metadata", "resourceVersion") {
		return nil
	}
	return fmt.Errorf("%s has changed (-before +after):\n%.4000s", target, cmp.Diff(before, after))
}

func (r *run) checkStaysUnchanged() error {
	return r.unchangedBy(func() error { return r.Provoke(r.ctx) })
}

// checkIdle costs little only where time is virtual. On a real cluster, where it
// would take seconds, scenarios ask for the same with snapshot and restart.
func (r *run) checkIdle() error {
	if r.Place() != Offline {
		return nil
	}
	// Whatever was waiting to be retried gets its turn first.
	if err := r.Provoke(r.ctx); err != nil {
		return err
	}
	return r.unchangedBy(func() error { return r.restart(&step{}) })
}

func (r *run) unchangedBy(act func() error) error {
	defer func(kept snapshot) { r.snapshot = kept }(r.snapshot)
	if err := r.takeSnapshot(); err != nil {
		return err
	}
	if err := act(); err != nil {
		return err
	}
	return r.checkUnchanged(nil)
}
