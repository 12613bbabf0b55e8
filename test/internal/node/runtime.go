//go:build linux

package node

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

const containerdSocket = scratch + "/containerd.sock"

var confinedRunc = cluster.RepoPath("bin", "node", "confined-runc")

// The node has no cgroups of its own, and no registry.
const containerdConfig = `
version = 2
disabled_plugins = ["io.containerd.internal.v1.opt"]

[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = %q
disable_cgroup = true
disable_apparmor = true
restrict_oom_score_adj = true
cni = {bin_dir = %q, conf_dir = %q}

[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
runtime_type = "io.containerd.runc.v2"
privileged_without_host_devices = true
options = {BinaryName = %q}
`

const networkConfig = `{
  "cniVersion": "1.0.0",
  "name": "pods",
  "plugins": [{
    "type": "bridge",
    "bridge": "pods",
    "isGateway": true,
    "hairpinMode": true,
    "ipam": {"type": "host-local", "subnet": %q, "routes": [{"dst": "0.0.0.0/0"}]}
  }]
}`

// startRuntime starts containerd, and gives it the images that every test needs.
func (n *Node) startRuntime(ctx context.Context) error {
	plugin, err := exec.LookPath("host-local")
	if err != nil {
		return err
	}
	err = writeFiles(scratch, map[string]string{
		"containerd.toml": fmt.Sprintf(containerdConfig, pauseImage, filepath.Dir(plugin), scratch, confinedRunc),
		"pods.conflist":   fmt.Sprintf(networkConfig, podRange),
	})
	if err != nil {
		return err
	}
	containerd := n.process("containerd", "--address="+containerdSocket, "--config="+filepath.Join(scratch, "containerd.toml"))
	containerd.Ready = func(ctx context.Context) error {
		_, err := output(ctr(ctx, "version"))
		return err
	}
	if err := containerd.Start(ctx); err != nil {
		return err
	}
	return n.loadImages(ctx)
}

func (n *Node) process(program string, arguments ...string) *cluster.Process {
	return &cluster.Process{Name: program, Dir: n.Dir, Path: program, Args: arguments, Env: []string{"PATH=" + os.Getenv("PATH")}}
}

// ctr is containerd's client.
func ctr(ctx context.Context, arguments ...string) *exec.Cmd {
	return exec.CommandContext(ctx, "ctr", append([]string{"--address=" + containerdSocket, "--namespace=k8s.io"}, arguments...)...)
}

// Crash kills a Pod's container without warning. The kubelet then starts it again.
func (n *Node) Crash(t testing.TB, pod *corev1.Pod) {
	t.Helper()
	id := strings.TrimPrefix(pod.Status.ContainerStatuses[0].ContainerID, "containerd://")
	_, err := output(ctr(t.Context(), "tasks", "kill", "--signal=SIGKILL", id))
	world.Must(t, err)
}
