package model

import (
	"flag"
	"os"
	"runtime/debug"
	"testing"

	"pgregory.net/rapid"
)

// TestMain makes a plain go test quick and repeatable. The command line still wins.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "50", "rapid.steps": "12", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	// A history keeps little and discards much, so the default collects far too often.
	debug.SetGCPercent(400)
	os.Exit(m.Run())
}

// seed mixes two draws, because rapid favours small numbers and steps would repeat.
var seed = rapid.Custom(func(t *rapid.T) uint64 {
	return rapid.Uint64().Draw(t, "high")*0x9e3779b97f4a7c15 + rapid.Uint64().Draw(t, "low")
})

func TestEveryHistoryEndsInWhatWasAskedFor(t *testing.T) {
	var total tally
	rapid.Check(t, func(t *rapid.T) {
		start := seed.Draw(t, "start")
		var steps []uint64
		t.Repeat(map[string]func(*rapid.T){"step": func(t *rapid.T) { steps = append(steps, seed.Draw(t, "seed")) }})

		w, err := play(t.Context(), start, steps)
		if err != nil {
			t.Logf("the history:\n%s", w)
			t.Fatal(err)
		}
		total.add(w, len(steps))
	})
	t.Log(total)
	if total.histories >= 50 && (total.served == 0 || total.shared == 0 || total.failedCalls == 0) {
		t.Error("the histories never served a name, shared one or met a fault, and so show nothing")
	}
}
