//go:build linux

package node

import (
	"errors"
	"flag"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/netns"
	"github.com/tailsyncer/tailsyncer/test/internal/skip"
)

// Run calls body with a new node, or skips the test if this machine can't have one.
//
// A node takes over its process's namespaces, so Run starts the test binary
// again for this one test or benchmark, and body is called there. What the test
// does before and after Run is done by both processes.
func Run(t testing.TB, body func(*Node)) {
	t.Helper()
	run(t, "example.ts.net", body)
}

// RunForStock is [Run] on a tailnet that suits the stock operator too. That takes
// the suffix from a login name, which the control server ends in example.net.
func RunForStock(t testing.TB, body func(*Node)) {
	t.Helper()
	run(t, "example.net", body)
}

func run(t testing.TB, suffix string, body func(*Node)) {
	t.Helper()
	if !netns.Inside() {
		cluster.Must(t, require())
		runInside(t)
		return
	}
	if err := netns.Enter(); err != nil {
		t.Fatal(err)
	}
	n, err := start(t.Context(), Dir(t), suffix)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(n.describe)
	body(n)
}

func runInside(t testing.TB) {
	t.Helper()
	selector := "test.run"
	if _, isBenchmark := t.(*testing.B); isBenchmark {
		selector = "test.bench"
	}
	// Of a repeated flag, the last one counts. The output is this test's, so it has no framing of its own.
	arguments := append(slices.Clone(os.Args[1:]), "-test.run=^$", "-test.bench=", "-test.count=1", "-test.v=true",
		"-"+selector+"="+narrow(flag.Lookup(selector).Value.String(), t.Name()))
	output := t.Output()
	switch status, err := netns.Run(output, output, arguments...); {
	case errors.Is(err, netns.ErrUnavailable):
		skip.Test(t, err)
	case err != nil:
		t.Fatal(err)
	case status != 0:
		// The next run of the test empties its folder.
		kept := Dir(t) + time.Now().Format("-failed-20060102-150405")
		if err := os.Rename(Dir(t), kept); err != nil {
			t.Fatal(err)
		}
		t.Fatal("the logs of every Pod and program are in ", kept)
	}
}

// narrow returns a pattern that selects only the named test, and those of its subtests that pattern does.
func narrow(pattern, name string) string {
	levels, given := strings.Split(name, "/"), strings.Split(pattern, "/")
	for i, level := range levels {
		levels[i] = "^" + regexp.QuoteMeta(level) + "$"
	}
	return strings.Join(append(levels, given[min(len(levels), len(given)):]...), "/")
}
