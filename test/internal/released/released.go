// Package released unpacks and builds earlier releases from the git history.
package released

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
)

// The releases that users upgrade from. Each stored its records in a form of its own.
const (
	First = "4258c4681645f95b1507b9c599e6c6b1165919fd"
	Last  = "1491c3ee372818e8a6b77f6786ed72b275fef653"
)

// Tree is a folder with the project's source, and its binary at bin/syncer.
type Tree string

// Path returns the path of a file of the tree.
func (t Tree) Path(name string) string { return filepath.Join(string(t), name) }

// Syncer returns the path of the binary.
func (t Tree) Syncer() string { return t.Path("bin/syncer") }

// Build returns a release. It is kept under bin/, so only the first call takes long.
func Build(ctx context.Context, commit string) (Tree, error) {
	tree := Tree(cluster.RepoPath("bin", "release-"+commit[:7]))
	if _, err := os.Stat(tree.Syncer()); err == nil {
		return tree, nil
	}
	if run(ctx, cluster.RepoPath(), "git", "cat-file", "-e", commit) != nil {
		return "", fmt.Errorf("commit %s, which `git fetch --unshallow` brings, is %w", commit[:7], cluster.ErrMissing)
	}
	if err := os.MkdirAll(string(tree), 0o750); err != nil {
		return "", err
	}
	archive := tree.Path("source.tar")
	if err := run(ctx, cluster.RepoPath(), "git", "archive", "--output="+archive, commit); err != nil {
		return "", err
	}
	if err := run(ctx, string(tree), "tar", "-xf", archive); err != nil {
		return "", err
	}
	return tree, run(ctx, string(tree), "go", "build", "-buildvcs=false", "-o", tree.Syncer(), "./cmd/syncer")
}

func run(ctx context.Context, dir, program string, args ...string) error {
	command := exec.CommandContext(ctx, program, args...)
	// A release is unpacked inside the checkout, but is no part of its workspace.
	command.Dir, command.Env = dir, append(os.Environ(), "GOWORK=off")
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", command, err, output)
	}
	return nil
}
