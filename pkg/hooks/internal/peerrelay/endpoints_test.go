package peerrelay

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/netip"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/tailsyncer/tailsyncer/internal/api/reasons"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/identity"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/proxyset"
)

func resolveByName(_ context.Context, _, host string) ([]netip.Addr, error) {
	if host == "zones" {
		return []netip.Addr{netip.MustParseAddr("192.0.2.9"), netip.MustParseAddr("::ffff:192.0.2.1"), netip.MustParseAddr("192.0.2.9")}, nil
	}
	return nil, &net.DNSError{Name: host, IsNotFound: host == "gone", IsTimeout: host == "silent"}
}

func TestWhatReachesAReplica(t *testing.T) {
	type entries = []corev1.LoadBalancerIngress
	const last, zones = "[198.51.100.1:41641]", "[192.0.2.1:41641 192.0.2.9:41641]"
	for name, test := range map[string]struct {
		published    entries
		want, reason string
	}{
		"addresses outrank names":      {entries{{Hostname: "zones"}, {IP: "203.0.113.1"}}, "[203.0.113.1:41641]", ""},
		"a name in several zones":      {entries{{Hostname: "zones"}}, zones, ""},
		"the first name that resolves": {entries{{Hostname: "silent"}, {Hostname: "gone"}, {Hostname: "zones"}}, zones, ""},
		"no answer changes nothing":    {entries{{Hostname: "silent"}, {Hostname: "gone"}}, last, reasons.RelayLookupFailed},
		"a name that does not exist":   {entries{{Hostname: "gone"}}, "[]", reasons.RelayEndpointsPending},
		"no load balancer":             {nil, "[]", reasons.RelayEndpointsPending},
	} {
		t.Run(name, func(t *testing.T) {
			var set proxyset.Set
			service := new(corev1.Service)
			service.Status.LoadBalancer.Ingress = test.published
			set.Namespace, set.Children.Services = "tailscale", webhook.Set[corev1.Service]{"tailscale/relay-0": service}
			r := proxyset.Replica{Member: identity.Member{Replica: replica.New("relay-0", 0, nil, nil)}}
			r.Config.StaticEndpoints = []netip.AddrPort{netip.MustParseAddrPort("198.51.100.1:41641")}

			got, part := finder{resolve: resolveByName, port: 41641}.reach(t.Context(), set, r)
			told := cmp.Or(append(part.Warnings, part.Problem, new(v1alpha1.Problem))...)
			if fmt.Sprint(got) != test.want || told.Reason != test.reason {
				t.Errorf("got %v and %v, want %s and %q", got, told, test.want, test.reason)
			}
		})
	}
}
