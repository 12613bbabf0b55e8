// Package released unpacks and builds the last release from the git history.
package released

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
)

// Commit is the release that users upgrade from.
const Commit = "4258c4681645f95b1507b9c599e6c6b1165919fd"

// Tree is a folder with the project's source, and its binary at bin/syncer.
type Tree string

// Path returns the path of a file of the tree.
func (t Tree) Path(name string) string { return filepath.Join(string(t), name) }

// Syncer returns the path of the binary.
func (t Tree) Syncer() string { return t.Path("bin/syncer") }

// Build returns the release. It is kept under bin/, so only the first call takes long.
func Build(ctx context.Context) (Tree, error) {
	tree := Tree(cluster.RepoPath("bin", "release-"+Commit[:7]))
	if _, err := os.Stat(tree.Syncer()); err == nil {
		return tree, nil
	}
	if run(ctx, cluster.RepoPath(), "git", "cat-file", "-e", Commit) != nil {
		return "", fmt.Errorf("commit %s, which `git fetch --unshallow` brings, is %w", Commit[:7], cluster.ErrMissing)
	}
	if err := os.MkdirAll(string(tree), 0o750); err != nil {
		return "", err
	}
	archive := tree.Path("source.tar")
	if err := run(ctx, cluster.RepoPath(), "git", "archive", "--output="+archive, Commit); err != nil {
		return "", err
	}
	if err := run(ctx, string(tree), "tar", "-xf", archive); err != nil {
		return "", err
	}
	return tree, run(ctx, string(tree), "go", "build", "-buildvcs=false", "-o", tree.Syncer(), "./cmd/syncer")
}

func run(ctx context.Context, dir, program string, args ...string) error {
	command := exec.CommandContext(ctx, program, args...)
	command.Dir = dir
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", command, err, output)
	}
	return nil
}
