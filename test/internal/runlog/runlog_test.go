package runlog_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tailsyncer/tailsyncer/test/internal/runlog"
)

func TestOnlyARunThatPassedLosesItsLogs(t *testing.T) {
	suite := filepath.Join(t.TempDir(), "suite")
	run := func(passes bool) (log string) {
		dir, err := runlog.Start(suite)
		if log = filepath.Join(dir, "pod.log"); err == nil {
			err = os.WriteFile(log, nil, 0o644)
		}
		if err == nil && passes {
			err = runlog.Passed(dir)
		}
		if err != nil {
			t.Fatal(err)
		}
		return log
	}
	failed, passed, last := run(false), run(true), run(true)
	for log, want := range map[string]bool{failed: true, passed: false, last: true} {
		if _, err := os.Stat(log); (err == nil) != want {
			t.Errorf("%s exists: %t, want %t", log, err == nil, want)
		}
	}
}
