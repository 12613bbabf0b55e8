package egressconfig_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"tailscale.com/kube/egressservices"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/egressconfig"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
)

var group = egressconfig.Group{Name: "egress", Namespace: "tailscale", ClusterDomain: "cluster.local", HealthPort: 9002}

func newRoute(name string, ports ...v1alpha1.EgressPort) *v1alpha1.EgressRoute {
	return &v1alpha1.EgressRoute{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec:       v1alpha1.EgressRouteSpec{ProxyGroup: "egress", Egress: &v1alpha1.Egress{FQDN: "db.example.ts.net", Ports: ports}},
	}
}

func tcp(number, proxyPort int32) v1alpha1.EgressPort {
	return v1alpha1.EgressPort{Number: number, Protocol: corev1.ProtocolTCP, ProxyPort: proxyPort}
}

func build(group egressconfig.Group, routes ...*v1alpha1.EgressRoute) egressconfig.Config {
	return egressconfig.Build(group, routes, time.Time{})
}

// parse reads the file as containerboot does.
func parse(t *testing.T, config egressconfig.Config) egressservices.Configs {
	t.Helper()
	var parsed egressservices.Configs
	if err := json.Unmarshal(config.Files[egressservices.KeyEgressServices], &parsed); err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestPortsAreSortedAndAvoidedByTheHealthCheck(t *testing.T) {
	udp := v1alpha1.EgressPort{Number: 9002, Protocol: corev1.ProtocolUDP, ProxyPort: 10002}
	config := build(group, newRoute("db", udp, tcp(9003, 10001), tcp(80, 10000)))

	want := `"ports":[{"protocol":"TCP","matchPort":10000,"targetPort":80},` +
		`{"protocol":"UDP","matchPort":10002,"targetPort":9002},{"protocol":"TCP","matchPort":10001,"targetPort":9003}]`
	if text := string(config.Files[egressservices.KeyEgressServices]); !strings.Contains(text, want) {
		t.Errorf("the file is %s", text)
	}
	if got := parse(t, config)["db"]; len(got.Ports) != 3 || got.HealthCheckEndpoint != "http://db.tailscale.svc.cluster.local:9004/healthz" {
		t.Errorf("the proxy reads %+v", got)
	}
	var ports []string
	for _, port := range config.Objects[0].(*corev1.Service).Spec.Ports {
		ports = append(ports, fmt.Sprint(port.Name, ":", port.Port))
	}
	if want := []string{"tailscale-unnamed:9002", "tailscale-tcp-9003:9003", "tailscale-tcp-80:80",
		"tailscale-health-check:9004"}; !slices.Equal(ports, want) {
		t.Errorf("the Service has %v, want %v", ports, want)
	}
}

func TestABadRouteIsLeftOutAlone(t *testing.T) {
	for name, spoil := range map[string]func(*v1alpha1.EgressRoute){
		"refused":            func(r *v1alpha1.EgressRoute) { r.Spec.Egress = nil },
		"another group's":    func(r *v1alpha1.EgressRoute) { r.Spec.ProxyGroup = "other" },
		"not a Service name": func(r *v1alpha1.EgressRoute) { r.Name = "a.b" },
		"no target":          func(r *v1alpha1.EgressRoute) { r.Spec.Egress.FQDN = "" },
		"two targets":        func(r *v1alpha1.EgressRoute) { r.Spec.Egress.IP = "100.64.0.1" },
		"not an address":     func(r *v1alpha1.EgressRoute) { r.Spec.Egress.FQDN, r.Spec.Egress.IP = "", "100.64" },
		"no ports":           func(r *v1alpha1.EgressRoute) { r.Spec.Egress.Ports = nil },
		"no proxy port":      func(r *v1alpha1.EgressRoute) { r.Spec.Egress.Ports[0].ProxyPort = 0 },
		"port too high":      func(r *v1alpha1.EgressRoute) { r.Spec.Egress.Ports[0].Number = 1 << 16 },
		"SCTP":               func(r *v1alpha1.EgressRoute) { r.Spec.Egress.Ports[0].Protocol = corev1.ProtocolSCTP },
		"an older one's":     func(r *v1alpha1.EgressRoute) { r.Spec.Egress.Ports[0].ProxyPort = 10000 },
		"one port twice":     func(r *v1alpha1.EgressRoute) { r.Spec.Egress.Ports = append(r.Spec.Egress.Ports, tcp(80, 10002)) },
	} {
		bad := newRoute("bad", tcp(80, 10001))
		bad.CreationTimestamp = metav1.Unix(1, 0)
		spoil(bad)
		config := build(group, bad, newRoute("good", tcp(80, 10000)))
		if got := slices.Collect(maps.Keys(parse(t, config))); !slices.Equal(got, []string{"good"}) || len(config.Objects) != 1 {
			t.Errorf("%s: the file has %v, and there are %d objects", name, got, len(config.Objects))
		}
	}
}

func TestEachFamilyGetsTheReplicasThatRoute(t *testing.T) {
	newReplica := func(ordinal, reportedOrdinal int) *replica.Replica {
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{UID: "uid"}}
		pod.Spec.Containers = []corev1.Container{{Env: []corev1.EnvVar{{Name: "TS_DEBUG_FIREWALL_MODE", Value: "nftables"}}}}
		pod.Status.PodIPs = []corev1.PodIP{{IP: fmt.Sprint("10.0.0.", ordinal)}, {IP: fmt.Sprint("fd00::", ordinal)}}
		return replica.New("egress", ordinal, pod, map[string][]byte{"pod_uid": []byte("uid"), "egress-services": fmt.Appendf(nil,
			`{"podIPv4":"10.0.0.%d","podIPv6":"fd00::%[1]d","services":{"db":{"tailnetTarget":{"fqdn":"db.example.ts.net"},
			"tailnetTargetIPs":["100.64.0.1"],"ports":[{"protocol":"TCP","matchPort":10000,"targetPort":80}]}}}`, reportedOrdinal)})
	}
	dual := group
	dual.Replicas = []*replica.Replica{newReplica(3, 3), newReplica(2, 9), newReplica(1, 1)}
	dual.Services = webhook.Set[corev1.Service]{"tailscale/db": {Spec: corev1.ServiceSpec{IPFamilies: []corev1.IPFamily{"IPv4", "IPv6"}}}}

	var got []string
	for _, object := range build(dual, newRoute("db", tcp(80, 10000))).Objects[1:] {
		for _, endpoint := range object.(*discoveryv1.EndpointSlice).Endpoints {
			got = append(got, object.GetName()+" "+endpoint.Addresses[0])
		}
	}
	if want := []string{"db-ipv4 10.0.0.1", "db-ipv4 10.0.0.3", "db-ipv6 fd00::1", "db-ipv6 fd00::3"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
