//go:build e2e

package release

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/skip"
)

const manifest = `
apiVersion: tailscale.com/v1alpha1
kind: ProxyGroup
metadata: {name: edge}
spec: {type: ingress}
---
apiVersion: v1
kind: Service
metadata:
  name: database
  annotations: {tailscale.com/proxy-group: edge, tailscale.com/expose: "true"}
spec: {ports: [{port: 5432}]}
`

func TestGoInstall(t *testing.T) {
	cluster.Must(t, cluster.RequirePrograms("git"))
	if _, err := os.Stat(cluster.RepoPath(".git")); err != nil {
		skip.Test(t, errors.New("this is not a git checkout"))
	}
	outside := t.TempDir()
	version := fmt.Sprintf("v0.0.0-test%d", time.Now().UnixNano())
	syncer := goInstall(t, outside, version)

	if got := run(t, outside, nil, syncer, "version"); !strings.HasPrefix(got, "syncer "+version+" ") {
		t.Errorf("version = %q, want %s", got, version)
	}
	if got := run(t, outside, nil, syncer, "completion", "bash"); !strings.Contains(got, "__start_syncer") {
		t.Errorf("completion = %.200q", got)
	}
	cluster.Must(t, os.WriteFile(filepath.Join(outside, "app.yaml"), []byte(manifest), 0o600))
	if got := run(t, outside, nil, syncer, "render", "-f", "app.yaml"); !strings.Contains(got, "default-database.example.ts.net") {
		t.Errorf("render does not show the name:\n%s", got)
	}

	address := cluster.FreeAddress()
	server := &cluster.Process{Name: "syncer", Dir: outside, Path: syncer, Args: []string{"serve", "--dev", "--listen", address}}
	server.Ready = func(ctx context.Context) error { return callHook(ctx, address) }
	defer server.Kill()
	cluster.Must(t, server.Start(t.Context()))
}

// goInstall publishes the last commit in a module proxy on disk, and installs it from there.
func goInstall(t *testing.T, outside, version string) (binary string) {
	proxy := t.TempDir()
	versions := filepath.Join(proxy, module, "@v")
	cluster.Must(t, os.MkdirAll(versions, 0o700))
	// A proxy leaves nested modules out of the archive.
	run(t, cluster.RepoPath(), nil, "git", "archive", "--prefix="+module+"@"+version+"/", "--output="+filepath.Join(versions, version+".zip"),
		"HEAD", ":!test", ":!tools")
	for name, content := range map[string]string{
		"list":            version,
		version + ".info": fmt.Sprintf(`{"Version":%q}`, version),
		version + ".mod":  run(t, cluster.RepoPath(), nil, "git", "show", "HEAD:go.mod"),
	} {
		cluster.Must(t, os.WriteFile(filepath.Join(versions, name), []byte(content), 0o600))
	}

	// A module cache of its own would mean building every dependency again.
	cache := strings.TrimSpace(run(t, outside, nil, "go", "env", "GOMODCACHE"))
	t.Cleanup(func() { forget(t, cache, version) })
	run(t, cluster.RepoPath(), []string{"GOWORK=off"}, "go", "list", "-deps", "./cmd/syncer") // Downloads what is missing.
	run(t, outside, []string{
		"GOBIN=" + outside,
		"GOPROXY=file://" + proxy + ",file://" + filepath.Join(cache, "cache", "download"),
		"GONOPROXY=none",
		"GOSUMDB=off",
	}, "go", "install", module+"/cmd/syncer@"+version)
	return filepath.Join(outside, "syncer")
}

// forget takes the test's version out of the module cache, which is read-only.
func forget(t *testing.T, cache, version string) {
	unpacked := filepath.Join(cache, module+"@"+version)
	_ = exec.Command("chmod", "-R", "u+w", unpacked).Run() // It is not there if the install failed early.
	downloads, _ := filepath.Glob(filepath.Join(cache, "cache", "download", module, "@v", version+".*"))
	for _, path := range append(downloads, unpacked) {
		cluster.Must(t, os.RemoveAll(path))
	}
}

func callHook(ctx context.Context, address string) error {
	body, err := os.Open(cluster.RepoPath("examples", "hooks", "minimal", "ingress-sync.json"))
	if err != nil {
		return err
	}
	defer body.Close()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://"+address+"/v1/ingress/sync", body)
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the hook answered %s", response.Status)
	}
	return nil
}
