package replica_test

import (
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
)

func TestWhichTargetsAReplicaReaches(t *testing.T) {
	const host6, via6 = "fd7a:115c:a1e0::1", "fd7a:115c:a1e0:b1a:0:7:a01:100"
	four, six, both := []corev1.PodIP{{IP: "10.1.0.1"}}, []corev1.PodIP{{IP: "fd00::1"}}, []corev1.PodIP{{IP: "10.1.0.1"}, {IP: "fd00::1"}}
	for _, test := range []struct {
		pod              []corev1.PodIP
		firewall, target string
		name             string
		acceptRoutes     bool
		ipv4, ipv6       bool
		reason           string
	}{
		{pod: both, ipv4: true},
		{pod: both, firewall: "iptables", ipv4: true},
		{pod: both, firewall: "iptables", target: host6, reason: reasons.FamilyNotCarried},
		{pod: both, firewall: "auto", ipv4: true, ipv6: true},
		{pod: both, firewall: "nftables", ipv4: true, ipv6: true},
		{pod: both, firewall: "nftables", target: "100.64.0.1", ipv4: true},
		{pod: both, firewall: "nftables", target: host6, ipv6: true},
		{pod: four, firewall: "nftables", target: host6, reason: reasons.FamilyNotCarried},
		{pod: six, firewall: "nftables", target: "100.64.0.1", reason: reasons.FamilyNotCarried},
		{pod: six, reason: reasons.FamilyNotCarried},
		{pod: four, target: "192.168.50.9", ipv4: true, reason: reasons.RoutesNotAccepted},
		{pod: four, target: "192.168.50.9", acceptRoutes: true, ipv4: true},
		{pod: both, firewall: "nftables", target: via6, ipv6: true, reason: reasons.RoutesNotAccepted},
		{pod: both, firewall: "nftables", name: "10-1-1-0-via-7.example.ts.net", ipv6: true, reason: reasons.RoutesNotAccepted},
		{pod: both, firewall: "nftables", name: "10-1-1-0-via-0x7.example.ts.net", acceptRoutes: true, ipv6: true},
		{pod: both, firewall: "iptables", name: "10-1-1-0-via-7.example.ts.net", acceptRoutes: true, reason: reasons.FamilyNotCarried},
		{pod: four, firewall: "nftables", name: "10-1-1-0-via-7.example.ts.net", acceptRoutes: true, reason: reasons.FamilyNotCarried},
		{pod: four, name: "db-via-7.example.ts.net", ipv4: true},
		{pod: four, name: "10-1-1-300-via-7.example.ts.net", ipv4: true},
		{pod: four, name: "10-1-1-0-via-vpn.example.ts.net", ipv4: true},
		{}, // A Pod that has no address yet is only starting.
	} {
		running, stored := pod(), state()
		running.Status = corev1.PodStatus{PodIPs: test.pod}
		running.Spec.Containers = []corev1.Container{{Env: []corev1.EnvVar{{Name: "TS_DEBUG_FIREWALL_MODE", Value: test.firewall}}}}
		stored["profile-ab"] = fmt.Appendf(nil, `{"RouteAll":%t}`, test.acceptRoutes)
		proxy, egress := replica.New("edge-0", 0, running, stored), &v1alpha1.Egress{IP: test.target, FQDN: test.name}

		reason := ""
		if problem := proxy.CannotReach(egress); problem != nil {
			reason = problem.Reason
		}
		ipv4, ipv6 := proxy.Carries(egress, "IPv4"), proxy.Carries(egress, "IPv6")
		if ipv4 != test.ipv4 || ipv6 != test.ipv6 || reason != test.reason {
			t.Errorf("%+v: got IPv4 %t, IPv6 %t and reason %q", test, ipv4, ipv6, reason)
		}
	}
}
