//go:build e2e

package e2e

import (
	"flag"
	"os"
	"strconv"
	"sync"
	"testing"

	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/scenario"
)

var syncers = flag.Int("syncers", 2, "how many replicas of the syncer take turns")

// TestScenarios runs one scenario after another on a shared stack. Most of that
// time is spent waiting, so with E2E_LANES it keeps several stacks busy. With -short
// it runs the core scenarios only.
func TestScenarios(t *testing.T) {
	scenarios, err := scenario.Load(cluster.RepoPath("test", "scenarios"))
	if err != nil {
		t.Error(err)
	}
	queue := make(chan *scenario.Scenario, len(scenarios))
	for _, next := range scenarios {
		if next.RunsOn(scenario.ControlPlane) && (next.Core || !testing.Short()) {
			queue <- next
		}
	}
	close(queue)

	var group sync.WaitGroup
	lanes, _ := strconv.Atoi(os.Getenv("E2E_LANES")) // Unset means one.
	for range max(lanes, 1) {
		group.Go(func() {
			var lane lane
			defer lane.close()
			for next := range queue {
				t.Run(next.Name, func(t *testing.T) { lane.run(t, next) })
			}
		})
	}
	group.Wait()
}

// lane starts its stack on first use, and again after a failure, which may leave anything behind.
type lane struct {
	backend *scenario.Real
}

func (l *lane) run(t *testing.T, next *scenario.Scenario) {
	var err error
	if l.backend == nil {
		l.backend, err = scenario.StartReal(t.Context(), *syncers)
		cluster.Must(t, err)
	}
	if err = l.backend.Prepare(t.Context(), next); err == nil {
		err = scenario.Run(t.Context(), next, l.backend)
	}
	if err != nil {
		t.Errorf("%v\n%s", err, l.backend.Logs())
		l.close()
	}
}

func (l *lane) close() {
	if l.backend != nil {
		l.backend.Close()
		l.backend = nil
	}
}
