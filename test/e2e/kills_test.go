//go:build e2e

package e2e

import (
	"flag"
	"testing"

	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/scenario"
)

var seed = flag.Uint64("seed", 1, "picks the changes and kills of TestKills")

// TestKills kills Metacontroller and either of two syncer replicas while users
// keep changing things, and then wants exactly what the users ended up with.
func TestKills(t *testing.T) {
	const changes = 200
	history := newHistory(*seed)
	history.write(changes)
	generated, err := scenario.Parse("kills", []byte(history.script.String()))
	cluster.Must(t, err)

	backend, err := scenario.StartReal(t.Context(), 2)
	cluster.Must(t, err)
	defer backend.Close()
	cluster.Must(t, backend.Prepare(t.Context(), generated))
	if err := scenario.Run(t.Context(), generated, backend); err != nil {
		t.Fatalf("seed %d: %v\n%s\nkills.yaml:\n%s", *seed, err, backend.Logs(), &history.script)
	}
	t.Logf("seed %d: %d changes, kills %v, %d claims at the end", *seed, changes, history.kills, len(history.claims))
}
