//go:build linux

package main

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestReportJoinsSeparateRuns(t *testing.T) {
	shared := &options{results: filepath.Join(t.TempDir(), "new", "results.jsonl")}
	stock, ours := &rig{options: shared, system: systemStock, size: 100}, &rig{options: shared, system: systemOurs, size: 100}
	var report strings.Builder
	if err := errors.Join(
		ours.record(false, 1, map[string]float64{"apply": 99}),
		ours.record(false, 1, map[string]float64{"apply": 4, "add": 0.251, "services": 8}),
		stock.record(false, 1, map[string]float64{"apply": 30}),
		stock.record(true, 1, map[string]float64{"services": 600}),
		printReport(&report, shared.results),
	); err != nil {
		t.Fatal(err)
	}

	const want = `| 100 hostnames | stock | tailsyncer | stock ÷ tailsyncer |
|---|--:|--:|--:|
| Apply all, until every status is ready | 30 s | 4 s | 7.5 |
| Add one more, until ready | not run | 0.25 s |  |
| Apply as many L3 Services, until all are ready | more than 600 s | 8 s | more than 75 |

`
	if diff := cmp.Diff(want, report.String()); diff != "" {
		t.Error(diff)
	}
}
