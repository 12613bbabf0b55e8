//go:build linux

// Package node runs a one-node Kubernetes cluster from the real programs:
// kubelet, containerd, kube-proxy and CoreDNS. It lives in namespaces of its
// own, and changes nothing on the machine. test/README.md says what it needs.
package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"testing"

	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

const (
	hostname = "node"
	podRange = "10.244.0.0/16"
)

// address is the node's. A Tailscale node speaks plain HTTP to its control
// server only at a private address.
var address = netip.MustParseAddr("10.200.0.1")

// FromCluster connects from the node, through the cluster's DNS and kube-proxy.
var FromCluster world.Origin = new(net.Dialer).DialContext

// Node is an empty cluster and its tailnet. It has the images of the backend,
// the proxies and Metacontroller.
type Node struct {
	*world.World
	// Dir has the log of every program and Pod, until the test is next run.
	Dir string
}

// Dir returns the folder of a test's node.
func Dir(t testing.TB) string { return cluster.RepoPath(".cache", "node", t.Name()) }

// start stops no process, because all of them end with the PID namespace.
func start(ctx context.Context, dir, suffix string) (*Node, error) {
	if err := errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o755)); err != nil {
		return nil, err
	}
	if err := isolate(dir); err != nil {
		return nil, fmt.Errorf("isolating the node: %w", err)
	}
	tailnet := embedded.New(embedded.Options{Suffix: suffix, ClientID: cluster.ClientID, ClientSecret: cluster.ClientSecret})
	w, err := world.Start(ctx, tailnet, address, dir)
	if err != nil {
		return nil, err
	}
	n := &Node{World: w, Dir: dir}
	runtime := make(chan error, 1)
	go func() { runtime <- n.startRuntime(ctx) }()
	if err := cmp.Or(n.startControlPlane(ctx), <-runtime); err != nil {
		return nil, err
	}
	go keepPodLogs(ctx, dir)
	return n, n.startAgents(ctx)
}

func require() error {
	return cluster.RequirePrograms(
		"etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubelet", "kube-proxy", "coredns",
		"containerd", "containerd-shim-runc-v2", "ctr", "runc", "host-local", "busybox",
		"kubectl", "helm", "metacontroller", "ip", "nft", "iptables-legacy", "ldd",
		confinedRunc, filepath.Join(proxyPrograms, "containerboot"),
	)
}
