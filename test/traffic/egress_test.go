//go:build traffic && linux

package traffic

import (
	"errors"
	"net/netip"
	"syscall"
	"testing"

	"tailscale.com/tsnet"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
)

func TestEgressReachesAHostByNameAndByAddress(t *testing.T) {
	useSharedEgress(t, "outbound")
	ipv4, _ := tailnetHost(t, "database").TailscaleIPs()

	for name, target := range map[string]string{
		"by-name":    "tailscale.com/tailnet-fqdn: " + fqdn("database"),
		"by-address": "tailscale.com/tailnet-ip: " + ipv4.String(),
	} {
		egress(t, "outbound", name, sharedEgress, target).awaitStatus(t, "reason:ReadyToRouteTraffic")
		awaitEcho(t, fromCluster, "http://"+clusterName("outbound", name), "database")
		awaitDatagram(t, fromCluster, clusterName("outbound", name)+":80")
		eventually(t, "IPv6, which iptables mode can't carry, is refused and does not hang", func() error {
			_, err := echo(t.Context(), fromCluster.over("6"), "http://"+clusterName("outbound", name))
			return equal(errors.Is(err, syscall.ECONNREFUSED), true)
		})
	}
}

// In iptables mode, the default, the stock proxy writes a wrong rule for an IPv6 target.
func TestEgressCarriesBothFamiliesInNftablesMode(t *testing.T) {
	t.Parallel()
	useNamespace(t, "families")
	apply(t, `
apiVersion: tailscale.com/v1alpha1
kind: ProxyClass
metadata: {name: nftables}
spec: {statefulSet: {pod: {tailscaleContainer: {env: [{name: TS_DEBUG_FIREWALL_MODE, value: nftables}]}}}}
---
apiVersion: tailscale.com/v1alpha1
kind: ProxyGroup
metadata: {name: nftables}
spec: {type: egress, replicas: 1, proxyClass: nftables}
`)
	tailnetHost(t, "dual")
	egress(t, "families", "dual", "nftables", "tailscale.com/tailnet-fqdn: "+fqdn("dual"))
	for _, family := range []string{"4", "6"} {
		awaitEcho(t, fromCluster.over(family), "http://"+clusterName("families", "dual"), "dual")
		awaitDatagram(t, fromCluster.over(family), clusterName("families", "dual")+":80")
	}
}

func TestEgressReachesATailscaleService(t *testing.T) {
	useSharedEgress(t, "round-trip")
	useGroup(t, sharedIngress, "ingress", 2)
	loadBalancer(t, "round-trip", sharedIngress)
	awaitEcho(t, fromTailnet, "http://"+fqdn("round-trip"), "app")

	egress(t, "round-trip", "back", sharedEgress, "tailscale.com/tailnet-fqdn: "+fqdn("round-trip"))
	awaitEcho(t, fromCluster, "http://"+clusterName("round-trip", "back"), "app")
}

// It has a group of its own, because any other change to a group's config makes
// its proxies look names up again.
func TestEgressReachesAHostThatJoinsLater(t *testing.T) {
	t.Parallel()
	useNamespace(t, "early")
	useGroup(t, "patient", "egress", 1)
	service := egress(t, "early", "late", "patient", "tailscale.com/tailnet-fqdn: "+fqdn("late"))
	service.awaitStatus(t, "TargetUnresolved")

	tailnetHost(t, "late")
	service.awaitStatus(t, "reason:ReadyToRouteTraffic")
	awaitEcho(t, fromCluster, "http://"+clusterName("early", "late"), "late")
}

func TestEgressLosesNoConnectionWhileTheGroupRolls(t *testing.T) {
	t.Parallel()
	useNamespace(t, "steady")
	useGroup(t, "rolled-egress", "egress", 2)
	tailnetHost(t, "archive")
	service := egress(t, "steady", "archive", "rolled-egress", "tailscale.com/tailnet-fqdn: "+fqdn("archive"))
	service.awaitStatus(t, "reason:ReadyToRouteTraffic")
	url := "http://" + clusterName("steady", "archive")
	awaitEcho(t, fromCluster, url, "archive")

	stop := keepAsking(t, fromCluster, url, 0)
	roll(t, "rolled-egress", "egress")
	service.awaitStatus(t, "reason:ReadyToRouteTraffic")
	stop()
}

// useSharedEgress starts a parallel test that has a namespace and the shared egress group.
func useSharedEgress(t *testing.T, namespace string) {
	t.Helper()
	t.Parallel()
	useNamespace(t, namespace)
	useGroup(t, sharedEgress, "egress", 2)
}

// egress points TCP and UDP port 80 of a Service at a target on the tailnet.
func egress(t *testing.T, namespace, name, group, target string) object {
	t.Helper()
	return apply(t, `
apiVersion: v1
kind: Service
metadata: {namespace: %s, name: %s, annotations: {tailscale.com/proxy-group: %s, %s}}
spec:
  type: ExternalName
  externalName: %s
  ports: [{name: tcp, port: 80}, {name: udp, port: 80, protocol: UDP}]
`, namespace, name, group, target, clusterName(cluster.ProxyNamespace, names.EgressService(namespace, name)))
}

func clusterName(namespace, service string) string {
	return names.ServiceDNS(service, namespace, "cluster.local")
}

// tailnetHost adds a device that answers HTTP and returns datagrams, on port 80.
func tailnetHost(t *testing.T, hostname string) *tsnet.Server {
	t.Helper()
	device := join(t, hostname)
	listener, err := device.Listen("tcp", ":80")
	must(t, err)
	go answerAs(hostname, listener)

	ipv4, ipv6 := device.TailscaleIPs()
	for _, address := range []netip.Addr{ipv4, ipv6} {
		socket, err := device.ListenPacket("udp", netip.AddrPortFrom(address, 80).String())
		must(t, err)
		t.Cleanup(func() { _ = socket.Close() })
		go func() { _ = ReturnDatagrams(socket) }()
	}
	return device
}
