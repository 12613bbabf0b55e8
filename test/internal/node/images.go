//go:build linux

package node

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

const (
	pauseImage          = "pause.invalid/pause:1"
	metacontrollerImage = "ghcr.io/metacontroller/metacontroller:v4.17.2"
)

var proxyPrograms = cluster.RepoPath("bin", "traffic")

// loadImages stands in for the published images, with the same programs in them.
func (n *Node) loadImages(ctx context.Context) error {
	proxy := n.TailscaleImage(filepath.Join(proxyPrograms, "containerboot"))
	proxy.Programs["/usr/bin/tailscaled"] = filepath.Join(proxyPrograms, "tailscaled")
	proxy.Programs["/usr/bin/ip"] = "ip"
	proxy.Programs["/usr/bin/busybox"] = "busybox"
	proxy.Programs["/usr/bin/xtables-legacy-multi"] = "iptables-legacy"
	extensions, _ := filepath.Glob("/usr/lib/*/xtables/*.so") // The pattern is well formed.
	for _, extension := range extensions {
		proxy.Programs[extension] = extension
	}
	proxy.Links = map[string]string{
		"/bin/sh":            "/usr/bin/busybox",
		"/usr/bin/sysctl":    "busybox",
		"/usr/bin/iptables":  "xtables-legacy-multi",
		"/usr/bin/ip6tables": "xtables-legacy-multi",
	}

	pause := imageOf("busybox")
	pause.Entrypoint = append(pause.Entrypoint, "sleep", "365d")

	for reference, image := range map[string]Image{
		pauseImage:            pause,
		metacontrollerImage:   imageOf("metacontroller"),
		world.EchoImage:       imageOf(filepath.Join(proxyPrograms, "echo-server")),
		cluster.ProxyImage:    proxy,
		cluster.K8sProxyImage: n.TailscaleImage(filepath.Join(proxyPrograms, "k8s-proxy")),
	} {
		if err := image.load(ctx, reference); err != nil {
			return err
		}
	}
	return nil
}

func imageOf(program string) Image {
	path := "/usr/bin/" + filepath.Base(program)
	return Image{Entrypoint: []string{path}, Programs: map[string]string{path: program}}
}

// TailscaleImage runs a program of Tailscale's, which uploads no logs and knows
// only the test's certificate authority.
func (n *Node) TailscaleImage(program string) Image {
	image := imageOf(program)
	image.Env = []string{"TS_NO_LOGS_NO_SUPPORT=true", "TS_DISABLE_PORTMAPPER=true", "TS_DEBUG_ACME_DIRECTORY_URL=" + n.Authority.DirectoryURL}
	image.Files = map[string][]byte{"/etc/ssl/certs/ca-certificates.crt": n.Authority.ServerCertificate}
	return image
}

// Load gives the node an image, as if it had pulled it.
func (n *Node) Load(t testing.TB, reference string, image Image) {
	t.Helper()
	world.Must(t, image.load(t.Context(), reference))
}

// LoadArchive gives the node what `make image` wrote, under a reference of the test's choice.
func (n *Node) LoadArchive(t testing.TB, reference, file string) {
	t.Helper()
	if _, err := os.Stat(file); err != nil {
		t.Fatalf("%s, which `make e2e-node` builds, is missing", strings.TrimPrefix(file, cluster.RepoPath()+"/"))
	}
	image, err := tarball.ImageFromPath(file, nil)
	world.Must(t, err)
	world.Must(t, load(t.Context(), reference, image))
}
