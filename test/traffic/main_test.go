//go:build traffic && linux

package traffic

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/kubelet"
	"github.com/tailsyncer/tailsyncer/test/internal/netns"
	"github.com/tailsyncer/tailsyncer/test/internal/podnet"
	"github.com/tailsyncer/tailsyncer/test/internal/runlog"
	"github.com/tailsyncer/tailsyncer/test/internal/skip"
	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

// hostnameSuffix is this cluster's --hostname-suffix.
const hostnameSuffix = "staging"

// The one world that all tests share.
var (
	w       *world.World
	stack   *cluster.Stack
	node    *kubelet.Kubelet
	network *podnet.Network

	fromCluster world.Origin = podnet.Dial

	programs = cluster.RepoPath("bin", "traffic")
	// logs is this run's folder.
	logs string
)

func TestMain(m *testing.M) {
	kubelet.BecomeContainer()
	netns.Main(func() int {
		status, err := run(m)
		if errors.Is(err, cluster.ErrMissing) {
			return skip.Suite(err)
		}
		if err != nil || status != 0 {
			fmt.Println(errors.Join(err, fmt.Errorf("the logs of every Pod and controller are in %s", logs)))
			return 1
		}
		return 0
	})
}

// run stops no process, because all of them end with the PID namespace.
func run(m *testing.M) (status int, err error) {
	if err := cluster.RequirePrograms("nft", "iptables", "sysctl", filepath.Join(programs, "containerboot")); err != nil {
		return 0, err
	}
	if logs, err = runlog.Start(cluster.RepoPath(".cache", "traffic")); err != nil {
		return 0, err
	}
	// Only this mount namespace sees what is in scratch, so that ends with it too.
	scratch := filepath.Join(logs, "scratch")
	if err := errors.Join(os.Mkdir(scratch, 0o755), syscall.Mount("tmpfs", scratch, "tmpfs", 0, "")); err != nil {
		return 0, err
	}
	if network, err = podnet.New(filepath.Join(scratch, "namespaces")); err != nil {
		return 0, err
	}
	ctx := context.Background()
	if w, err = world.Start(ctx, embedded.New(embedded.Options{}), podnet.NodeIPv4, logs); err != nil {
		return 0, err
	}
	if err := startCluster(ctx); err != nil {
		return 0, err
	}
	defer os.RemoveAll(filepath.Join(logs, "etcd"))
	if err := startNode(ctx, scratch); err != nil {
		return 0, err
	}
	if status := m.Run(); status != 0 {
		return status, nil
	}
	return 0, runlog.Passed(logs)
}

func startCluster(ctx context.Context) (err error) {
	stack, err = cluster.Start(ctx, cluster.Options{
		Tailnet:   w.Tailnet,
		NoKubelet: true,
		ControlPlane: cluster.ControlPlaneOptions{
			Dir:         logs,
			SANs:        []string{netip.MustParsePrefix(cluster.ServiceRangeIPv4).Addr().Next().String()},
			Controllers: append([]string{"disruption-controller", "endpointslice-controller"}, cluster.DeploymentControllers...),
		},
		Syncer: cluster.SyncerOptions{
			Env:  append(cluster.ImageEnv(), "OPERATOR_LOGIN_SERVER="+w.Control.URL),
			Args: []string{"--allow-external-name-backends", "--hostname-suffix=" + hostnameSuffix},
		},
	})
	if err != nil {
		return err
	}
	// Some tests make a policy, after which a namespace that none matches would get nothing.
	const everyone = `{apiVersion: tailsyncer.dev/v1alpha1, kind: ExposurePolicy, metadata: {name: everyone}, spec: {namespaces: ["*"]}}`
	return errors.Join(stack.Apply(ctx, everyone), w.Attach(ctx, stack.ControlPlane))
}

func startNode(ctx context.Context, scratch string) error {
	services := &podnet.Services{
		APIServer: netip.MustParseAddrPort(strings.TrimPrefix(stack.Config.Host, "https://")),
	}
	if err := services.Start(ctx, w.Kube); err != nil {
		return err
	}
	node = newKubelet(w, filepath.Join(scratch, "pods"), logs)
	return node.Start(ctx)
}

func newKubelet(w *world.World, directory, logs string, proxyEnvironment ...string) *kubelet.Kubelet {
	proxyEnvironment = slices.Concat(netns.Environment(), proxyEnvironment,
		[]string{"TS_DEBUG_ACME_DIRECTORY_URL=" + w.Authority.DirectoryURL})
	return &kubelet.Kubelet{
		Client:  w.Kube,
		Network: network,
		Images: map[string]kubelet.Image{
			cluster.ProxyImage:                {Entrypoint: []string{"containerboot"}, Env: proxyEnvironment},
			cluster.K8sProxyImage:             {Entrypoint: []string{"k8s-proxy"}, Env: proxyEnvironment},
			"tailscale/k8s-nameserver:stable": {Entrypoint: []string{"k8s-nameserver"}},
			world.EchoImage:                   {Entrypoint: []string{"echo-server"}},
		},
		Programs:     programs,
		TrustedRoots: w.Authority.ServerCertificate,
		Directory:    directory,
		LogDirectory: logs,
	}
}
