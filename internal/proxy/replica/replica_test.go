package replica_test

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	"tailscale.com/kube/ingressservices"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
)

func pod() *corev1.Pod {
	return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{UID: "pod"}, Status: corev1.PodStatus{PodIP: "10.1.0.1"}}
}

func state() map[string][]byte {
	return map[string][]byte{
		"pod_uid":          []byte("pod"),
		"device_fqdn":      []byte("Edge-0.example.ts.net."),
		"device_ips":       []byte(`["100.64.0.1"]`),
		"_current-profile": []byte("profile-ab"),
		"profile-ab":       []byte(`{"AdvertiseServices":["svc:web"],"Config":{"NodeID":"n1"}}`),
		"_serve_ab":        []byte(`{"Services":{"svc:web":{"TCP":{"443":{"HTTPS":true}}}}}`),
		"egress-services": []byte(`{"podIPv4":"10.1.0.1","services":{"db":{"tailnetTarget":{"fqdn":"db.example.ts.net"},
			"tailnetTargetIPs":["100.64.0.9"],"ports":[{"protocol":"tcp","matchPort":10001,"targetPort":5432}]}}}`),
	}
}

func route(number int32) *v1alpha1.EgressRoute {
	return &v1alpha1.EgressRoute{ObjectMeta: metav1.ObjectMeta{Name: "db"}, Spec: v1alpha1.EgressRouteSpec{Egress: &v1alpha1.Egress{
		FQDN: "db.example.ts.net", Ports: []v1alpha1.EgressPort{{Number: number, Protocol: "TCP", ProxyPort: 10001}},
	}}}
}

func TestReadsState(t *testing.T) {
	r := replica.New("edge-0", 0, pod(), state())
	if r.DeviceID() != "n1" || r.Suffix() != "example.ts.net" || len(r.TailnetIPs()) != 1 {
		t.Errorf("device %q, suffix %q, addresses %v", r.DeviceID(), r.Suffix(), r.TailnetIPs())
	}
	if !r.Advertises("web") || r.Advertises("other") || !r.Issues("web") || r.Issues("other") {
		t.Error("only web should be advertised and issued")
	}
	if !r.RoutesEgress(route(5432)) || r.RoutesEgress(route(5433)) {
		t.Error("only the reported port should be routed")
	}
	if !r.WouldReject("web", []byte(`{"TCP":{"443":{"TCPForward":"10.0.0.1:443"}}}`)) ||
		r.WouldReject("web", []byte(`{"TCP":{"80":{"HTTP":true}}}`)) {
		t.Error("only a change of a live port's type should be rejected")
	}
}

func TestIgnoresWhatAnEarlierPodLeft(t *testing.T) {
	replaced, readdressed := pod(), pod()
	replaced.UID, readdressed.Status.PodIP = "next", "10.1.0.2"
	if r := replica.New("edge-0", 0, replaced, state()); r.Ready() || r.Advertises("web") || r.RoutesEgress(route(5432)) {
		t.Error("a new Pod was credited with its predecessor's state")
	}
	if replica.New("edge-0", 0, readdressed, state()).RoutesEgress(route(5432)) {
		t.Error("rules for another Pod IP were counted")
	}
}

// FuzzState damages one value of a state Secret.
func FuzzState(f *testing.F) {
	for key, value := range state() {
		f.Add(key, value)
		f.Add(key, []byte("null"))
	}
	f.Add("_serve_ab", []byte(`{"Services":{"svc:web":{"TCP":{"443":null}}}}`))
	f.Add("egress-services", []byte(`{"podIPv4":"10.1.0.1","services":{"db":null}}`))
	f.Add("device_id", []byte("../../tailnet"))
	f.Fuzz(func(t *testing.T, key string, value []byte) {
		damaged := state()
		damaged[key] = value
		r := replica.New("edge-0", 0, pod(), damaged)

		_, _, _ = r.TailnetIPs(), r.Advertises("web"), r.Issues("web")
		_, _ = r.WouldReject("web", []byte(`{"TCP":{"443":{"HTTP":true}}}`)), r.Translates("web", ingressservices.Config{})
		if r.RoutesEgress(route(5432)) && r.CannotResolve(route(5432)) {
			t.Error("a target is both routed and unresolved")
		}
		if suffix := r.Suffix(); suffix != "" && len(validation.IsDNS1123Subdomain("web."+suffix)) > 0 {
			t.Errorf("suffix %q cannot be part of a Secret's name", suffix)
		}
		for _, c := range r.DeviceID() {
			if c == '/' || c == '.' || c == '?' || c == '%' {
				t.Errorf("device ID %q would change an API path", r.DeviceID())
			}
		}
	})
}
