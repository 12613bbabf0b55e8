//go:build traffic && linux

package conformance

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"tailscale.com/net/tsaddr"
	"tailscale.com/net/tstun"
	"tailscale.com/tsnet"
	"tailscale.com/types/logger"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/gatewaycrds"
	"github.com/tailsyncer/tailsyncer/test/internal/kubelet"
	"github.com/tailsyncer/tailsyncer/test/internal/rig"
	"github.com/tailsyncer/tailsyncer/test/internal/skip"
	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

var (
	site *rig.Rig

	suiteProgram = cluster.RepoPath("bin", "conformance", "suite")
)

func TestMain(m *testing.M) {
	kubelet.BecomeContainer()
	// This may download them, so it comes before the network is closed.
	crds, err := gatewaycrds.Files()
	if err != nil {
		os.Exit(skip.Suite(err))
	}
	echo := kubelet.Image{Entrypoint: []string{"/echo-basic"}, Files: map[string]string{
		"/echo-basic": cluster.RepoPath("bin", "conformance", "echo-basic"),
	}}
	options := rig.Options{
		Suite:    "conformance",
		Programs: []string{suiteProgram, echo.Files["/echo-basic"]},
		Cluster: cluster.Options{
			ControlPlane: cluster.ControlPlaneOptions{CRDs: crds},
			Syncer:       cluster.SyncerOptions{Args: []string{"--allow-own-certificates"}},
		},
		Images: map[string]kubelet.Image{
			"registry.k8s.io/gateway-api/echo-basic:v1.5.1":       echo,
			"registry.k8s.io/gateway-api/echo-basic:v1.6.0-dev.3": echo,
			// The suite waits for this Pod, but only the tests of UDPRoute send it anything.
			"registry.k8s.io/coredns/coredns:v1.12.2": {Entrypoint: []string{"sh", "-c", "exec sleep infinity", "--"}},
		},
	}
	rig.Main(m, options, func(ctx context.Context, started *rig.Rig) error {
		site = started
		controllers, err := cluster.ReadManifests(cluster.RepoPath("compositecontrollers", kinds.GatewayFolder))
		if err != nil {
			return err
		}
		return site.Stack.Apply(ctx, site.Stack.Syncer.Redirect(controllers))
	})
}

// joinTailnet puts this network namespace on the tailnet through a TUN device, as a user's machine is.
// The suite can then dial a Gateway's addresses with any of its clients.
func joinTailnet(t *testing.T) {
	device, link, err := tstun.New(logger.Discard, "tailnet")
	world.Must(t, err)
	client, err := site.World.Control.JoinAs(t.Context(), &tsnet.Server{Hostname: "suite", Dir: t.TempDir(), Tun: device})
	world.Must(t, err)
	t.Cleanup(func() { client.Close() })

	ipv4, ipv6 := client.TailscaleIPs()
	configure := exec.CommandContext(t.Context(), "ip", "-batch", "-")
	configure.Stdin = strings.NewReader(fmt.Sprintf(`
		link set %[1]s up
		address add %[2]s dev %[1]s
		address add %[3]s dev %[1]s nodad
		route add %[4]s dev %[1]s
		route add %[5]s dev %[1]s
	`, link, ipv4, ipv6, tsaddr.CGNATRange(), tsaddr.TailscaleULARange()))
	if output, err := configure.CombinedOutput(); err != nil {
		t.Fatalf("%s: %v: %s", configure, err, output)
	}
}
