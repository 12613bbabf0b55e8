//go:build traffic && linux

package traffic

import (
	"errors"
	"syscall"
	"testing"

	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

func TestEgressReachesAHostByNameAndByAddress(t *testing.T) {
	useSharedEgress(t, "outbound")
	ipv4, _ := w.TailnetHost(t, "database").TailscaleIPs()

	for name, target := range map[string]string{
		"by-name":    "tailscale.com/tailnet-fqdn: " + w.FQDN("database"),
		"by-address": "tailscale.com/tailnet-ip: " + ipv4.String(),
	} {
		w.Egress(t, "outbound", name, sharedEgress, target).AwaitStatus(t, "reason:ReadyToRouteTraffic")
		w.AwaitEcho(t, fromCluster, "http://"+world.ClusterName("outbound", name), "database")
		world.AwaitDatagram(t, fromCluster, world.ClusterName("outbound", name)+":80")
	}
	w.AwaitEcho(t, fromCluster.Over("6"), "http://"+world.ClusterName("outbound", "by-name"), "database")
	world.AwaitDatagram(t, fromCluster.Over("6"), world.ClusterName("outbound", "by-name")+":80")
}

// In iptables mode the stock proxy writes a wrong rule for an IPv6 target.
func TestEgressRefusesIPv6InIptablesMode(t *testing.T) {
	t.Parallel()
	w.UseNamespace(t, "families")
	w.Apply(t, `
apiVersion: tailscale.com/v1alpha1
kind: ProxyClass
metadata: {name: iptables}
spec: {statefulSet: {pod: {tailscaleContainer: {env: [{name: TS_DEBUG_FIREWALL_MODE, value: iptables}]}}}}
---
apiVersion: tailscale.com/v1alpha1
kind: ProxyGroup
metadata: {name: iptables}
spec: {type: egress, replicas: 1, proxyClass: iptables}
`)
	w.TailnetHost(t, "dual")
	w.Egress(t, "families", "dual", "iptables", "tailscale.com/tailnet-fqdn: "+w.FQDN("dual"))
	address := world.ClusterName("families", "dual")
	w.AwaitEcho(t, fromCluster.Over("4"), "http://"+address, "dual")
	world.AwaitDatagram(t, fromCluster.Over("4"), address+":80")
	world.Eventually(t, "IPv6 is refused and does not hang", func() error {
		_, err := w.Echo(t.Context(), fromCluster.Over("6"), "http://"+address)
		return world.Equal(errors.Is(err, syscall.ECONNREFUSED), true)
	})
}

func TestEgressReachesATailscaleService(t *testing.T) {
	useSharedEgress(t, "round-trip")
	w.UseGroup(t, sharedIngress, "ingress", 2)
	w.LoadBalancer(t, "round-trip", sharedIngress)
	w.AwaitEcho(t, w.FromTailnet, "http://"+w.FQDN("round-trip"), "app")

	w.Egress(t, "round-trip", "back", sharedEgress, "tailscale.com/tailnet-fqdn: "+w.FQDN("round-trip"))
	w.AwaitEcho(t, fromCluster, "http://"+world.ClusterName("round-trip", "back"), "app")
}

// It has a group of its own, because any other change to a group's config makes
// its proxies look names up again.
func TestEgressReachesAHostThatJoinsLater(t *testing.T) {
	t.Parallel()
	w.UseNamespace(t, "early")
	w.UseGroup(t, "patient", "egress", 1)
	service := w.Egress(t, "early", "late", "patient", "tailscale.com/tailnet-fqdn: "+w.FQDN("late"))
	service.AwaitStatus(t, "TargetUnresolved")

	w.TailnetHost(t, "late")
	service.AwaitStatus(t, "reason:ReadyToRouteTraffic")
	w.AwaitEcho(t, fromCluster, "http://"+world.ClusterName("early", "late"), "late")
}

func testEgressLosesNoConnectionWhileTheGroupRolls(t *testing.T) {
	t.Parallel()
	w.UseNamespace(t, "steady")
	w.UseGroup(t, "rolled-egress", "egress", 2)
	w.TailnetHost(t, "archive")
	service := w.Egress(t, "steady", "archive", "rolled-egress", "tailscale.com/tailnet-fqdn: "+w.FQDN("archive"))
	service.AwaitStatus(t, "reason:ReadyToRouteTraffic")
	url := "http://" + world.ClusterName("steady", "archive")
	w.AwaitEcho(t, fromCluster, url, "archive")

	stop := w.KeepAsking(t, fromCluster, url, 0)
	w.Roll(t, "rolled-egress", "egress")
	service.AwaitStatus(t, "reason:ReadyToRouteTraffic")
	stop()
}

// useSharedEgress starts a parallel test that has a namespace and the shared egress group.
func useSharedEgress(t *testing.T, namespace string) {
	t.Helper()
	t.Parallel()
	w.UseNamespace(t, namespace)
	w.UseGroup(t, sharedEgress, "egress", 2)
}
