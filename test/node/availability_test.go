//go:build node && linux

package node

import (
	"strings"
	"testing"
	"time"

	"tailscale.com/kube/kubetypes"

	"github.com/tailsyncer/tailsyncer/test/internal/node"
	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

func TestAvailability(t *testing.T) {
	node.Run(t, func(n *node.Node) {
		install(t, n)
		cases{
			"rollout":        testRollout,
			"egress rollout": testEgressRollout,
			"killed Pod":     testKilledPod,
			"control outage": testControlOutage,
		}.run(t, n, "under load")
	})
}

func testRollout(t *testing.T, n *node.Node) {
	n.UseGroup(t, "rolled", "ingress", 2)
	stop := n.ServeBothKinds(t, "rolled")
	n.Roll(t, "rolled", "ingress")
	n.AwaitBothKinds(t, "rolled")
	stop()
	world.Must(t, world.Equal(n.Authority.Orders(n.FQDN("rolled-web")), 1))
}

func testEgressRollout(t *testing.T, n *node.Node) {
	n.UseGroup(t, "egress", "egress", 2)
	n.TailnetHost(t, "archive")
	service := n.Egress(t, "default", "archive", "egress", "tailscale.com/tailnet-fqdn: "+n.FQDN("archive"))
	service.AwaitStatus(t, "reason:ReadyToRouteTraffic")
	url := "http://" + world.ClusterName("default", "archive")
	n.AwaitEcho(t, node.FromCluster, url, "archive")

	stop := n.KeepAsking(t, node.FromCluster, url, 0)
	n.Roll(t, "egress", "egress")
	service.AwaitStatus(t, "reason:ReadyToRouteTraffic")
	stop()
}

// The first replica is killed in place. The second is killed and its Pod deleted, as when a node is lost.
func testKilledPod(t *testing.T, n *node.Node) {
	n.ApplyGroup(t, "killed", "ingress", 2, "first")
	n.AwaitReplicas(t, "killed", 2)
	stop := n.ServeBothKinds(t, "killed")

	for ordinal, replica := range n.Pods("killed") {
		if ordinal > 0 {
			world.OutlastPaths()
		}
		n.Control.Prefer("svc:killed-web", replica.Name)
		n.Control.Prefer("svc:killed-tcp", replica.Name)
		n.Crash(t, replica)
		if ordinal == 1 {
			n.Shell(t, "kubectl -n tailscale delete pod --force "+replica.Name)
		}
		world.Eventually(t, replica.Name+" has a new container", func() error {
			return world.Equal(strings.Contains(containers(n, "killed"), replica.Status.ContainerStatuses[0].ContainerID), false)
		})
		n.AwaitReplicas(t, "killed", 2)
		n.AwaitBothKinds(t, "killed")
	}
	stop()
	world.Must(t, world.Equal(n.Authority.Orders(n.FQDN("killed-web")), 1))
}

// A proxy that can't log in asks for a new auth key, although its own is good. It
// then waits for one until the kubelet restarts it.
func testControlOutage(t *testing.T, n *node.Node) {
	n.ApplyGroup(t, "cut-off", "ingress", 1, "first")
	n.UseNamespace(t, "cut-off")
	n.Ingress(t, "cut-off", "cut-off")
	url := "https://" + n.FQDN("cut-off")
	n.AwaitEcho(t, n.FromTailnet, url, "app")
	deviceID := func() string { return string(n.Secret(t, "cut-off-0").Data[kubetypes.KeyDeviceID]) }
	device := deviceID()

	reconnect := n.Control.CutOff("cut-off-0")
	n.Crash(t, n.Pods("cut-off")[0])
	world.Eventually(t, "the proxy asks for a key", func() error {
		_, asking := n.Secret(t, "cut-off-0").Data[kubetypes.KeyReissueAuthkey]
		return world.Equal(asking, true)
	})
	reconnect()
	returned := time.Now()

	n.AwaitReplicas(t, "cut-off", 1)
	n.AwaitEcho(t, n.FromTailnet, url, "app")
	t.Logf("the name was served %s after the control server's return", time.Since(returned).Round(time.Second))
	world.Must(t, world.Equal(deviceID(), device))
}
