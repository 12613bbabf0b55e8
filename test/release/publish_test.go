//go:build e2e

package release

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/published"
)

var platforms = flag.String("platforms", "linux/"+runtime.GOARCH, "what to release for, with this one; each new one takes minutes")

func TestRelease(t *testing.T) {
	cluster.Must(t, cluster.RequirePrograms("make", "helm"))
	release := published.New(t, *platforms)
	image := release.Registry + "/tailsyncer"
	pushed, err := remote.Index(must(name.ParseReference(image + ":" + published.Version)))
	cluster.Must(t, err)
	byDigest := image + "@" + must(pushed.Digest()).String()

	t.Run("the image has each Linux platform", func(t *testing.T) {
		var got []string
		for _, manifest := range must(pushed.IndexManifest()).Manifests {
			got = append(got, manifest.Platform.String())
		}
		want := slices.DeleteFunc(strings.Fields(*platforms), func(platform string) bool { return !strings.HasPrefix(platform, "linux/") })
		if !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
	t.Run("the checksums cover every file", func(t *testing.T) {
		files := []string{"install.yaml", "metacontroller-crds.yaml", "tailsyncer-1.2.3.tgz"}
		for platform := range strings.FieldsSeq(strings.ReplaceAll(*platforms, "/", "_")) {
			files = append(files, "tailsyncer_v1.2.3_"+platform+".tar.gz", "tailsyncer_v1.2.3_"+platform+".cdx.json")
		}
		for _, file := range files {
			line := fmt.Sprintf("%x  %s\n", sha256.Sum256([]byte(release.File(t, file))), file)
			if !strings.Contains(release.File(t, "checksums.txt"), line) {
				t.Errorf("checksums.txt lacks %s", line)
			}
		}
	})
	for heading, want := range map[string]string{"Install with Helm": image + ":" + published.Version, "Install with kubectl": byDigest} {
		t.Run(heading, func(t *testing.T) {
			cluster.Must(t, cluster.RequirePrograms("kubectl"))
			env := []string{"KUBECONFIG=" + cluster.NewControlPlane(t, cluster.ControlPlaneOptions{}).Kubeconfig, "HOME=" + t.TempDir()}
			// The second time is an upgrade.
			for range 2 {
				run(t, release.Dist, env, "sh", "-ec", release.Commands(t, heading))
			}
			images := strings.Fields(run(t, release.Dist, env, "kubectl", "get", "deployments,jobs", "-A", "-o", "jsonpath={..containers[*].image}"))
			others := slices.DeleteFunc(slices.Clone(images), func(image string) bool { return image == want })
			if len(images) < 3 || len(others) != 1 || !strings.Contains(others[0], "/metacontroller:") {
				t.Errorf("the images are %v, want Metacontroller's, and %s for the rest", images, want)
			}
			run(t, release.Dist, env, "kubectl", "get", "compositecontroller/tailsyncer-binder")
			// The released program finds the installation.
			policy := run(t, release.Dist, env, filepath.Join(release.Dist, "linux", runtime.GOARCH, "syncer"), "doctor", "-o", "policy")
			if !strings.Contains(policy, `"tag:k8s": ["tag:k8s-operator"]`) {
				t.Errorf("the policy lacks the default tag:\n%s", policy)
			}
		})
	}
	t.Run("signatures", func(t *testing.T) { testSignatures(t, release) })
}

// testSignatures has a throwaway key stand in for the certificate from Sigstore.
func testSignatures(t *testing.T, release published.Release) {
	cluster.Must(t, cluster.RequirePrograms("cosign", "sha256sum"))
	// Go asks a proxy for every host but loopback, so this one keeps the test's signatures out of the public log.
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		t.Errorf("cosign tried to reach %s", request.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	defer proxy.Close()
	keys := t.TempDir()
	env := []string{"HOME=" + keys, "COSIGN_PASSWORD=", "HTTPS_PROXY=" + proxy.URL, "HTTP_PROXY=" + proxy.URL, "NO_PROXY=127.0.0.1"}
	run(t, keys, env, "sh", "-ec", `cosign generate-key-pair; cosign generate-key-pair --output-key-prefix other
		cosign signing-config create --out config.json; cosign trusted-root create --out root.json`)
	run(t, cluster.RepoPath(), env, "make", "sign", "DIST="+release.Dist,
		fmt.Sprintf("COSIGN_FLAGS=--key %[1]s/cosign.key --signing-config %[1]s/config.json --trusted-root %[1]s/root.json", keys))

	verify := func(key string) ([]byte, error) {
		command := exec.CommandContext(t.Context(), "sh", "-ec", strings.ReplaceAll(release.Commands(t, "Verify"), `"$signer" "$issuer"`,
			fmt.Sprintf("--key %[1]s/%s --trusted-root %[1]s/root.json --insecure-ignore-tlog", keys, key)))
		command.Dir, command.Env = release.Dist, append(os.Environ(), env...)
		return command.CombinedOutput()
	}
	if output, err := verify("cosign.pub"); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	if _, err := verify("other.pub"); err == nil {
		t.Error("another key verifies the release")
	}
	cluster.Must(t, os.WriteFile(filepath.Join(release.Dist, "install.yaml"), []byte("changed"), 0o600))
	if output, err := verify("cosign.pub"); err == nil || !strings.Contains(string(output), "install.yaml: FAILED") {
		t.Errorf("with a changed manifest, got %v\n%s", err, output)
	}
}

func TestAReleaseNeedsAVersionAndARegistry(t *testing.T) {
	cluster.Must(t, cluster.RequirePrograms("make"))
	for arguments, want := range map[string]string{
		"REGISTRY=127.0.0.1:1":                        "set VERSION",
		"REGISTRY=127.0.0.1:1 VERSION=1.2.3":          "set VERSION",
		"REGISTRY=127.0.0.1:1 VERSION=v1.2.3+build":   "set VERSION",
		"VERSION=v1.2.3":                              "set REGISTRY",
		"VERSION=v1.2.3 REGISTRY=127.0.0.1:1/Example": "set REGISTRY",
	} {
		// With no platform, a guard that lets this through has nothing to build or push.
		command := exec.CommandContext(t.Context(), "make", append(strings.Fields(arguments), "release", "PLATFORMS=", "DIST="+t.TempDir())...)
		command.Dir = cluster.RepoPath()
		if output, err := command.CombinedOutput(); err == nil || !strings.Contains(string(output), want) {
			t.Errorf("%s: got %v, want %q:\n%s", arguments, err, want, output)
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
