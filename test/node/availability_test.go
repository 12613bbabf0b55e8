//go:build node && linux

package node

import (
	"strings"
	"testing"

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
