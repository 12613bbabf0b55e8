//go:build node && linux

package node

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/test/internal/node"
	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

type cases map[string]func(*testing.T, *node.Node)

// run returns when all the cases have run, side by side.
func (c cases) run(t *testing.T, n *node.Node, name string) {
	t.Run(name, func(t *testing.T) {
		for name, test := range c {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				test(t, n)
			})
		}
	})
}

func TestTraffic(t *testing.T) {
	node.Run(t, func(n *node.Node) {
		install(t, n)
		// It goes first, because Pod security is set for the namespace of all the groups.
		t.Run("unprivileged", func(t *testing.T) { testUnprivileged(t, n) })
		cases{
			"Service":    testService,
			"egress":     testEgress,
			"API server": testAPIServer,
			"renewal":    testRenewal,
		}.run(t, n, "kinds")
		t.Run("changes", func(t *testing.T) { testChanges(t, n) })
		t.Run("burst", func(t *testing.T) { testBurst(t, n) })
		t.Run("idle", func(t *testing.T) { testIdle(t, n) })
	})
}

// useSharedGroup returns the ingress group of the cases that leave its Pods alone.
func useSharedGroup(t testing.TB, n *node.Node) string {
	t.Helper()
	n.UseGroup(t, "shared", "ingress", 2)
	return "shared"
}

// throughEach runs check with each replica in turn as the one that takes a hostname's traffic.
func throughEach(t testing.TB, n *node.Node, group, hostname, url string, check func()) {
	t.Helper()
	n.AwaitHosts(t, hostname, group+"-0", group+"-1")
	for _, replica := range n.Pods(group) {
		n.Control.Prefer(names.TailscaleService(hostname), replica.Name)
		world.Eventually(t, url+" is reached through "+replica.Name, func() error {
			reply, err := n.Echo(t.Context(), n.FromTailnet, url)
			return errors.Join(err, world.Equal(reply.Client, replica.Status.PodIP))
		})
		check()
	}
}

func testService(t *testing.T, n *node.Node) {
	group := useSharedGroup(t, n)
	n.UseNamespace(t, "translated")
	n.LoadBalancer(t, "translated", group).AwaitStatus(t, "hostname:"+n.FQDN("translated"))
	port := n.AddressesOf("translated")[0] + ":80"
	throughEach(t, n, group, "translated", "http://"+port, func() { world.AwaitDatagram(t, n.FromTailnet, port) })
}

func testEgress(t *testing.T, n *node.Node) {
	n.UseGroup(t, "egress", "egress", 2)
	ipv4, _ := n.TailnetHost(t, "database").TailscaleIPs()
	for name, target := range map[string]string{
		"by-name":    "tailscale.com/tailnet-fqdn: " + n.FQDN("database"),
		"by-address": "tailscale.com/tailnet-ip: " + ipv4.String(),
	} {
		n.Egress(t, "default", name, "egress", target).AwaitStatus(t, "reason:ReadyToRouteTraffic")
		n.AwaitEcho(t, node.FromCluster, "http://"+world.ClusterName("default", name), "database")
		world.AwaitDatagram(t, node.FromCluster, world.ClusterName("default", name)+":80")
	}
}

func testAPIServer(t *testing.T, n *node.Node) {
	n.Shell(t, "helm upgrade tailsyncer charts/tailsyncer -n tailsyncer --reuse-values --set authProxy.enabled=true")
	n.CheckAPIServerProxy(t, "kubernetes", "kubernetes")
}

func testUnprivileged(t *testing.T, n *node.Node) {
	n.EnforcePodSecurity(t, "restricted")
	defer n.EnforcePodSecurity(t, "privileged")
	n.UseNamespace(t, "userspace-web")
	n.UseNamespace(t, "userspace-tcp")
	n.Ingress(t, "userspace-web", "userspace")
	n.LoadBalancer(t, "userspace-tcp", "userspace")
	n.Apply(t, `
apiVersion: tailscale.com/v1alpha1
kind: ProxyGroup
metadata: {name: userspace, annotations: {tailsyncer.dev/userspace: "true"}}
spec: {type: ingress, replicas: 1}
`)
	n.AwaitEcho(t, n.FromTailnet, "https://"+n.FQDN("userspace-web"), "app")
	n.AwaitEcho(t, n.FromTailnet, "http://"+n.FQDN("userspace-tcp"), "app")
	n.CheckNoRestarts(t, "userspace")

	status := n.Shell(t, "kubectl -n tailscale exec userspace-0 -- busybox cat /proc/1/status")
	if strings.Contains(status, "\nUid:\t0\t") || !strings.Contains(status, "\nCapEff:\t0000000000000000\n") {
		t.Errorf("the proxy runs as root, or has capabilities:\n%s", status)
	}
}

// A minute and a half is the longest that the kubelet leaves a Pod alone.
func testIdle(t *testing.T, n *node.Node) {
	n.AwaitRest(t, 15*time.Second)
	since := time.Now()
	time.Sleep(90 * time.Second)
	for _, write := range n.Writes(t, since) {
		t.Errorf("after %s: %s", write.At.Sub(since).Round(time.Second), write)
	}
}
