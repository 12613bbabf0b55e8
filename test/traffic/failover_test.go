//go:build traffic && linux

package traffic

import (
	"context"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tailsyncer/tailsyncer/pkg/vipsvc"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/podnet"
	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

// Two clusters, each with its own control plane, syncer and proxies, serve one
// name on one control server. The times that it logs are in docs/tailnets.md.
func testTwoClustersFailOver(t *testing.T) {
	t.Parallel()
	const hostname, failover = "two-clusters", `tailsyncer.dev/failover: "true"`
	url := "https://" + w.FQDN(hostname)
	east := w
	west, loseWest := startSecondCluster(t)
	serve := func(in *world.World, group string) world.Object {
		in.UseNamespace(t, hostname)
		in.ApplyGroup(t, group, "ingress", 1, "first")
		return in.Ingress(t, hostname, group, failover)
	}
	// awaitProxy tells the clusters apart by the proxy that the backend sees.
	awaitProxy := func(event string, in *world.World, group string) {
		t.Helper()
		start := time.Now()
		for ; ; time.Sleep(20 * time.Millisecond) {
			ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
			reply, err := w.Echo(ctx, w.FromTailnet, url)
			cancel()
			if err == nil && reply.Client == in.Pods(group)[0].Status.PodIP {
				t.Logf("%s: %s answers after %.1f s", event, group, time.Since(start).Seconds())
				return
			}
			if time.Since(start) > 2*time.Minute {
				t.Fatalf("%s: %s does not answer: got %+v, %v", event, group, reply, err)
			}
		}
	}
	prefer := func(in *world.World, group string) {
		t.Helper()
		w.AwaitHosts(t, hostname, "east-0", "west-0")
		w.Control.Prefer("svc:"+hostname, group+"-0")
		awaitProxy("both serve", in, group)
	}

	inEast := serve(east, "east")
	w.AwaitEcho(t, w.FromTailnet, url, "app")
	addresses := w.AddressesOf(hostname)
	serve(west, "west")
	prefer(east, "east")

	backend := east.Backend(t, hostname, "app")
	backend.StartDeleting(t)
	awaitProxy("the backend fails", west, "west")
	backend.AwaitGone(t)
	east.Backend(t, hostname, "app")
	prefer(east, "east")

	stop := w.KeepServed(t, hostname, url)
	inEast.StartDeleting(t)
	awaitProxy("the cluster is drained", west, "west")
	inEast.AwaitGone(t)
	stop()
	service, _ := w.Tailnet.Service("svc:" + hostname)
	owners, err := vipsvc.Owners(service)
	world.Must(t, err)
	world.Must(t, world.Equal(strings.Join(owners, ","), "west"))

	serve(east, "east")
	prefer(west, "west")
	loseWest()
	awaitProxy("the cluster is lost", east, "east")
	world.Must(t, world.Equal(slices.Equal(w.AddressesOf(hostname), addresses), true))
}

// startSecondCluster starts a cluster on the same tailnet, and returns a way to kill it at a stroke.
func startSecondCluster(t *testing.T) (second *world.World, kill func()) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	t.Cleanup(cancel)
	directory := filepath.Join(site.Logs, "west")
	world.Must(t, os.MkdirAll(directory, 0o755))
	stack := cluster.New(t, cluster.Options{
		Tailnet:   w.Tailnet,
		NoKubelet: true,
		ControlPlane: cluster.ControlPlaneOptions{
			SANs:          []string{"10.97.0.1"},
			APIServerArgs: []string{"--service-cluster-ip-range=10.97.0.0/16,fd00:10:97::/112"},
			Controllers:   []string{"endpointslice-controller"},
		},
		Syncer: cluster.SyncerOptions{
			Env:  append(cluster.ImageEnv(), "OPERATOR_LOGIN_SERVER="+w.Control.URL),
			Args: []string{"--operator-id=west"},
		},
	})
	second = new(*w)
	world.Must(t, second.Attach(ctx, stack.ControlPlane))

	services := &podnet.Services{Guest: "west", APIServer: netip.MustParseAddrPort(strings.TrimPrefix(stack.Config.Host, "https://"))}
	world.Must(t, services.Start(ctx, second.Kube))
	node := site.NewKubelet(second, "west", directory, "TS_KUBERNETES_READ_API_SERVER_ADDRESS_FROM_ENV=true")
	world.Must(t, node.Start(ctx))
	return second, func() {
		stack.Syncer.Kill()
		stack.Metacontroller.Kill()
		cancel()
	}
}
