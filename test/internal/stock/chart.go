//go:build linux

package stock

import (
	"context"
	"errors"
	"os"
	"path/filepath"
)

// Chart writes the operator's Helm chart below dir, and returns its path. As in the
// chart that is published, the CRDs are templates, so that uninstalling it deletes them.
func Chart(ctx context.Context, dir string) (string, error) {
	source, sourceErr := deployPath(ctx, "chart")
	crds, crdsErr := CRDs(ctx)
	if err := errors.Join(sourceErr, crdsErr); err != nil {
		return "", err
	}
	chart := filepath.Join(dir, "tailscale-operator")
	return chart, errors.Join(os.CopyFS(chart, os.DirFS(source)), os.CopyFS(filepath.Join(chart, "templates"), os.DirFS(crds)))
}
