package egressconfig

import (
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

func TestAFamilyThatCannotReachTheTargetGetsNoEndpoint(t *testing.T) {
	for _, test := range []struct {
		firewall, targetIP string
		ipv4, ipv6         bool
	}{
		{firewall: "", ipv4: true},
		{firewall: "iptables", ipv4: true},
		{firewall: "iptables", targetIP: "fd7a:115c:a1e0::1"},
		{firewall: "auto", ipv4: true, ipv6: true},
		{firewall: "nftables", ipv4: true, ipv6: true},
		{firewall: "nftables", targetIP: "100.64.0.1", ipv4: true},
		{firewall: "nftables", targetIP: "fd7a:115c:a1e0::1", ipv6: true},
	} {
		pod, egress := &corev1.Pod{}, &v1alpha1.Egress{IP: test.targetIP}
		pod.Spec.Containers = []corev1.Container{{Env: []corev1.EnvVar{{Name: "TS_DEBUG_FIREWALL_MODE", Value: test.firewall}}}}
		if ipv4, ipv6 := carries(pod, egress, "IPv4"), carries(pod, egress, "IPv6"); ipv4 != test.ipv4 || ipv6 != test.ipv6 {
			t.Errorf("%+v: got IPv4 %t and IPv6 %t", test, ipv4, ipv6)
		}
	}
}
