//go:build linux

// Package rig sets up what the traffic and conformance suites run on: a real control plane and Metacontroller,
// the syncer, a test kubelet that runs the stock proxies, and a tailnet, all in namespaces with no way out.
package rig

import (
	"context"
	"errors"
	"fmt"
	"maps"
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

// Options say how a suite's rig differs from the plain one.
type Options struct {
	// Suite names the folder in .cache that has the logs.
	Suite string
	// Programs must be installed too, or the suite is skipped.
	Programs []string
	// Cluster has the suite's own flags, controllers and CRDs. The rig adds what it needs.
	Cluster cluster.Options
	// Images are further ones for the kubelet.
	Images map[string]kubelet.Image
}

// Rig is a cluster on a tailnet. It stops no process and unmounts nothing, because all of that ends with the namespaces.
type Rig struct {
	World *world.World
	Stack *cluster.Stack
	Node  *kubelet.Kubelet
	// Logs is this run's folder.
	Logs string

	network *podnet.Network
	images  map[string]kubelet.Image
}

// Main is the body of a TestMain. It runs the tests once ready has been given the rig.
func Main(m *testing.M, options Options, ready func(context.Context, *Rig) error) {
	kubelet.BecomeContainer()
	netns.Main(func() int {
		ctx, r := context.Background(), &Rig{images: options.Images}
		err := r.start(ctx, options)
		if errors.Is(err, cluster.ErrMissing) {
			return skip.Suite(err)
		}
		if err == nil {
			defer os.RemoveAll(filepath.Join(r.Logs, "etcd"))
			err = ready(ctx, r)
		}
		if err == nil && m.Run() == 0 && runlog.Passed(r.Logs) == nil {
			return 0
		}
		fmt.Println(errors.Join(err, fmt.Errorf("the logs of every Pod and controller are in %s", r.Logs)))
		return 1
	})
}

func programs() string { return cluster.RepoPath("bin", "traffic") }

// scratch is a folder that only this mount namespace sees into.
func (r *Rig) scratch() string { return filepath.Join(r.Logs, "scratch") }

func (r *Rig) start(ctx context.Context, options Options) (err error) {
	needed := append([]string{"metacontroller", "nft", "iptables", "sysctl", filepath.Join(programs(), "containerboot")}, options.Programs...)
	if err := cluster.RequirePrograms(needed...); err != nil {
		return err
	}
	if r.Logs, err = runlog.Start(cluster.RepoPath(".cache", options.Suite)); err != nil {
		return err
	}
	if err := errors.Join(os.Mkdir(r.scratch(), 0o755), syscall.Mount("tmpfs", r.scratch(), "tmpfs", 0, "")); err != nil {
		return err
	}
	if r.network, err = podnet.New(filepath.Join(r.scratch(), "namespaces")); err != nil {
		return err
	}
	if r.World, err = world.Start(ctx, embedded.New(embedded.Options{}), podnet.NodeIPv4, r.Logs); err != nil {
		return err
	}
	if err := r.startCluster(ctx, options.Cluster); err != nil {
		return err
	}
	services := &podnet.Services{APIServer: netip.MustParseAddrPort(strings.TrimPrefix(r.Stack.Config.Host, "https://"))}
	if err := services.Start(ctx, r.World.Kube); err != nil {
		return err
	}
	r.Node = r.NewKubelet(r.World, "pods", r.Logs)
	return r.Node.Start(ctx)
}

func (r *Rig) startCluster(ctx context.Context, options cluster.Options) (err error) {
	options.Tailnet, options.NoKubelet = r.World.Tailnet, true
	plane := &options.ControlPlane
	plane.Dir = r.Logs
	plane.SANs = []string{netip.MustParsePrefix(cluster.ServiceRangeIPv4).Addr().Next().String()}
	plane.Controllers = slices.Concat(plane.Controllers, []string{"endpointslice-controller"}, cluster.DeploymentControllers)
	options.Syncer.Env = slices.Concat(cluster.ImageEnv(), []string{"OPERATOR_LOGIN_SERVER=" + r.World.Control.URL}, options.Syncer.Env)
	if r.Stack, err = cluster.Start(ctx, options); err != nil {
		return err
	}
	return r.World.Attach(ctx, r.Stack.ControlPlane)
}

// NewKubelet returns a kubelet for a cluster on the rig's network. Each needs a name of its own.
func (r *Rig) NewKubelet(w *world.World, name, logs string, proxyEnvironment ...string) *kubelet.Kubelet {
	proxyEnvironment = slices.Concat(netns.Environment(), proxyEnvironment,
		[]string{"TS_DEBUG_ACME_DIRECTORY_URL=" + w.Authority.DirectoryURL})
	images := map[string]kubelet.Image{
		cluster.ProxyImage:                {Entrypoint: []string{"containerboot"}, Env: proxyEnvironment},
		cluster.K8sProxyImage:             {Entrypoint: []string{"k8s-proxy"}, Env: proxyEnvironment},
		"tailscale/k8s-nameserver:stable": {Entrypoint: []string{"k8s-nameserver"}},
		world.EchoImage:                   {Entrypoint: []string{"echo-server"}},
		cluster.SyncerImage: {
			Entrypoint: []string{"/syncer"}, Env: netns.Environment(), Files: map[string]string{"/syncer": cluster.RepoPath("bin", "syncer")},
		},
	}
	maps.Copy(images, r.images)
	return &kubelet.Kubelet{
		Client:       w.Kube,
		Network:      r.network,
		Images:       images,
		Programs:     programs(),
		TrustedRoots: w.Authority.ServerCertificate,
		Directory:    filepath.Join(r.scratch(), name),
		LogDirectory: logs,
	}
}
