// Package stocksource gives tests the files of a release of the stock operator, which need not be one that can be built here.
package stocksource

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"testing"

	"github.com/tailsyncer/tailsyncer/test/internal/skip"
)

// Deploy returns the folder with a release's CRDs, chart and manifests, from the module cache. It downloads a release
// that is not there, and skips the test if it cannot.
func Deploy(t testing.TB, version string) fs.FS {
	t.Helper()
	module := "tailscale.com@" + version
	download := exec.CommandContext(t.Context(), "go", "mod", "download", "-json", module)
	// Inside our module, the command would add the release to go.sum.
	download.Dir, download.Env = t.TempDir(), append(os.Environ(), "GOTOOLCHAIN=local")
	// For a release that needs a newer Go, the command fails after it has fetched the archive.
	output, _ := download.Output()
	var found struct{ Zip, Error string }
	if err := json.Unmarshal(output, &found); err != nil {
		t.Fatalf("go mod download %s printed %q: %v", module, output, err)
	}
	if found.Zip == "" {
		skip.Test(t, fmt.Errorf("%s is not in the module cache: %s", module, found.Error))
	}
	archive, err := zip.OpenReader(found.Zip)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { archive.Close() })
	deploy, err := fs.Sub(archive, module+"/cmd/k8s-operator/deploy")
	if err != nil {
		t.Fatal(err)
	}
	return deploy
}
