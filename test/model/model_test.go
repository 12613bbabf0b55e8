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
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "60", "rapid.steps": "20", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	// A history keeps little and discards much, so the default collects far too often.
	debug.SetGCPercent(1000)
	os.Exit(m.Run())
}

func TestEveryHistoryEndsInWhatWasAskedFor(t *testing.T) {
	var total tally
	rapid.Check(t, func(t *rapid.T) {
		w := newWorld(t)
		w.begin()
		t.Repeat(w.actions())
		w.endFaults()
		w.converge()
		w.checkQuiet()
		total.add(w)
	})
	t.Log(total)
	if total.histories >= 50 && (total.served == 0 || total.shared == 0 || total.failedCalls == 0) {
		t.Error("the histories never served a name, shared one or met a fault, and so show nothing")
	}
}
