// Package runlog gives each run of a suite a folder for its logs, and keeps the
// folders of the runs that did not pass.
package runlog

import (
	"errors"
	"os"
	"path/filepath"
	"time"
)

// passedFile marks a run that passed. One that was killed or timed out leaves no mark, and so counts as failed.
const passedFile = "passed"

// Start deletes the runs in a suite's folder that passed, and returns the folder of a new one.
func Start(suite string) (dir string, err error) {
	if err := os.MkdirAll(suite, 0o755); err != nil {
		return "", err
	}
	earlier, err := os.ReadDir(suite)
	for _, run := range earlier {
		if _, unmarked := os.Stat(filepath.Join(suite, run.Name(), passedFile)); unmarked == nil {
			err = errors.Join(err, os.RemoveAll(filepath.Join(suite, run.Name())))
		}
	}
	if err != nil {
		return "", err
	}
	if dir, err = os.MkdirTemp(suite, time.Now().Format("20060102-150405-")); err != nil {
		return "", err
	}
	// Pods that run as another user reach their files through it.
	return dir, os.Chmod(dir, 0o755)
}

// Passed lets the next [Start] delete a run's folder.
func Passed(dir string) error { return os.WriteFile(filepath.Join(dir, passedFile), nil, 0o644) }
