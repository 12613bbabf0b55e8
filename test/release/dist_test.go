//go:build e2e

package release

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
)

func TestDist(t *testing.T) {
	cluster.Must(t, cluster.RequirePrograms("make", "helm"))
	dist := t.TempDir()
	run(t, cluster.RepoPath(), nil, "make", "dist", "DIST="+dist, "VERSION=v1.2.3", "PLATFORMS=linux/"+runtime.GOARCH)
	read := func(file string) string {
		content, err := os.ReadFile(filepath.Join(dist, file))
		cluster.Must(t, err)
		return string(content)
	}
	expect := func(what, got string, fragments ...string) {
		t.Helper()
		for _, fragment := range fragments {
			if !strings.Contains(got, fragment) {
				t.Errorf("%s lacks %q:\n%.1000s", what, fragment, got)
			}
		}
	}

	const chart = "tailsyncer-1.2.3.tgz"
	stem := "tailsyncer_v1.2.3_linux_" + runtime.GOARCH
	for _, file := range []string{chart, stem + ".tar.gz", stem + ".image.tar", stem + ".cdx.json"} {
		expect("checksums.txt", read("checksums.txt"), fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(read(file))), file))
	}
	expect("the chart", run(t, dist, nil, "helm", "show", "chart", chart), "\nversion: 1.2.3\n", "appVersion: v1.2.3\n")
	expect("the chart's objects", run(t, dist, nil, "helm", "template", chart, "--include-crds",
		"--set", "metacontroller.install=true,settings.log-level=debug"),
		`/tailsyncer:v1.2.3"`, "name: compositecontrollers.metacontroller.k8s.io")

	run(t, dist, nil, "tar", "-xzf", stem+".tar.gz")
	expect("the bill of materials", read(stem+".cdx.json"), `"bomFormat": "CycloneDX"`, `"purl": "pkg:golang/tailscale.com@v`,
		`"purl": "pkg:golang/stdlib@1.`,
		module+`@v1.2.3"`, fmt.Sprintf("%x", sha256.Sum256([]byte(read("syncer")))))
	_, err := tarball.ImageFromPath(filepath.Join(dist, stem+".image.tar"), new(name.MustParseReference("tailsyncer:v1.2.3").(name.Tag)))
	cluster.Must(t, err)
}
