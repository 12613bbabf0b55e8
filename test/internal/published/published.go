// Package published runs `make release` against a registry on loopback.
package published

import (
	"io"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"

	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
)

// Version is that of every release that a test makes.
const Version = "v1.2.3"

// Release is what `make release` has pushed and written.
type Release struct {
	// Registry is a host and a path. It is served until the test ends.
	Registry string
	// Dist stands for the files of the release on GitHub.
	Dist string
}

// New publishes the checkout for some platforms, such as "linux/amd64 linux/arm64".
func New(t testing.TB, platforms string) Release {
	t.Helper()
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0)), registry.WithReferrersSupport(true)))
	t.Cleanup(server.Close)
	r := Release{Registry: server.Listener.Addr().String() + "/example", Dist: t.TempDir()}
	command := exec.CommandContext(t.Context(), "make", "-C", cluster.RepoPath(), "release", "VERSION="+Version, "REGISTRY="+r.Registry,
		"REPOSITORY=example/tailsyncer", "DIST="+r.Dist, "PLATFORMS="+platforms, "HELM_PUSH_FLAGS=--plain-http")
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("make release: %v\n%s", err, output)
	}
	return r
}

// File returns a file of the release.
func (r Release) File(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(r.Dist, name))
	cluster.Must(t, err)
	return string(content)
}

// Commands returns the first block of commands under a heading of the release's notes, fit to run on this release.
func (r Release) Commands(t testing.TB, heading string) string {
	t.Helper()
	block := regexp.MustCompile("(?s)## " + heading + "\n.*?```sh\n(.*?)\n```").FindStringSubmatch(r.File(t, "notes.md"))
	if block == nil {
		t.Fatalf("the notes have no commands under %q", heading)
	}
	return strings.NewReplacer(
		"https://github.com/example/tailsyncer/releases/download/"+Version, r.Dist,
		"helm upgrade ", "helm upgrade --plain-http ",
	).Replace(block[1])
}
