//go:build linux

package stock

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Chart writes the Helm chart of a release's deploy folder below dir, and returns its path. As in the
// chart that is published, the CRDs are templates, so that uninstalling it deletes them.
func Chart(deploy fs.FS, dir string) (string, error) {
	source, sourceErr := fs.Sub(deploy, "chart")
	crds, crdsErr := fs.Sub(deploy, "crds")
	if err := errors.Join(sourceErr, crdsErr); err != nil {
		return "", err
	}
	chart := filepath.Join(dir, "tailscale-operator")
	return chart, errors.Join(os.CopyFS(chart, source), os.CopyFS(filepath.Join(chart, "templates"), crds))
}
