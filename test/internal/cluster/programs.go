package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/tailsyncer/tailsyncer/test/internal/skip"
)

// ErrMissing says that a program or file that the suite needs is not installed.
var ErrMissing = errors.New("not installed (see docs/development.md)")

// RequirePrograms returns an [ErrMissing] for each program that is not on PATH.
func RequirePrograms(programs ...string) error {
	var errs []error
	for _, program := range programs {
		if _, err := exec.LookPath(program); err != nil {
			errs = append(errs, fmt.Errorf("%s is %w", program, ErrMissing))
		}
	}
	return errors.Join(errs...)
}

// Must skips the test if err is an [ErrMissing], and fails it for any other error.
func Must(t testing.TB, err error) {
	t.Helper()
	if errors.Is(err, ErrMissing) {
		skip.Test(t, err)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// MetacontrollerCRDs returns the file with Metacontroller's own CRDs.
func MetacontrollerCRDs() (string, error) {
	binary, err := exec.LookPath("metacontroller")
	if err != nil {
		return "", fmt.Errorf("metacontroller is %w", ErrMissing)
	}
	if file := os.Getenv("METACONTROLLER_CRDS"); file != "" {
		return file, nil
	}
	file := filepath.Join(filepath.Dir(binary), "metacontroller-crds.yaml")
	if _, err := os.Stat(file); err != nil {
		return "", fmt.Errorf("METACONTROLLER_CRDS is not set, and %s is %w", file, ErrMissing)
	}
	return file, nil
}

// RepoPath returns the absolute path of a file of this repository.
func RepoPath(elements ...string) string {
	return filepath.Join(append([]string{repoRoot()}, elements...)...)
}

// repoRoot asks Go, because a binary built with -trimpath does not know where its source is.
var repoRoot = sync.OnceValue(func() string {
	root, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/tailsyncer/tailsyncer").Output()
	if err != nil {
		panic(fmt.Errorf("finding the repository: %w", err))
	}
	return strings.TrimSpace(string(root))
})

// BuildSyncer builds bin/syncer and returns its path. Go leaves a binary that
// is up to date alone, so only the first call after a change takes long.
func BuildSyncer(ctx context.Context) (string, error) {
	building.Lock()
	defer building.Unlock()
	binary := RepoPath("bin", "syncer")
	if building.done {
		return binary, nil
	}
	// The tag is SYNCER_TAGS of the Makefile, which says why.
	build := exec.CommandContext(ctx, "go", "build", "-buildvcs=false", "-tags", "kustomize_disable_go_plugin_support", "-o",
		binary, "./cmd/syncer")
	build.Dir = RepoPath()
	if output, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the syncer: %w\n%s", err, output)
	}
	building.done = true
	return binary, nil
}

var building struct {
	sync.Mutex
	done bool
}

func writeFiles(dir string, files map[string][]byte) error {
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			return err
		}
	}
	return nil
}
