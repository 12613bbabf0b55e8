package ingressconfig_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"tailscale.com/ipn"

	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/ingressconfig"
	"github.com/tailsyncer/tailsyncer/internal/proxy/replica"
)

func name(hostname string, offer v1alpha1.Offer) *v1alpha1.VIPService {
	offer.Hostname = hostname
	return &v1alpha1.VIPService{
		ObjectMeta: metav1.ObjectMeta{Name: hostname},
		Spec:       v1alpha1.VIPServiceSpec{Phase: v1alpha1.PhaseBound, ProxyGroup: "edge", FQDN: hostname + ".example.ts.net", Offer: offer},
		Status: v1alpha1.VIPServiceStatus{
			Registration: v1alpha1.Registration{Addresses: []string{"100.100.0.1", "fd7a:115c:a1e0::1"}},
			Certificate:  &v1alpha1.Certificate{State: v1alpha1.CertificateIssued},
		},
	}
}

func web(routes ...v1alpha1.Route) v1alpha1.Offer {
	return v1alpha1.Offer{Web: &v1alpha1.Web{HTTPS: true, Routes: routes}}
}

var root = v1alpha1.Route{Mount: "/", Host: "10.0.0.1", Number: 80}

func build(budget int, services ...*v1alpha1.VIPService) ingressconfig.Config {
	var listed []ingressconfig.Name
	for _, service := range services {
		if ingressconfig.Serves(service, "edge") {
			listed = append(listed, ingressconfig.NameOf(service, "edge"))
		}
	}
	return ingressconfig.Build(ingressconfig.Group{Budget: budget, Replicas: []*replica.Replica{replica.New("edge-0", 0, nil, nil)}}, listed)
}

// load reads the serve config as containerboot does.
func load(t *testing.T, config ingressconfig.Config) ipn.ServeConfig {
	t.Helper()
	var served ipn.ServeConfig
	decoder := json.NewDecoder(bytes.NewReader(bytes.ReplaceAll(config.Files[ingressconfig.ServeFile],
		[]byte("${TS_CERT_DOMAIN}"), []byte("node"))))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&served); err != nil {
		t.Fatal(err)
	}
	return served
}

func TestPathsStayText(t *testing.T) {
	for mount, want := range map[string]string{
		"/a b?c#d":           "http://[fd00::1]:80/a%20b%3Fc%23d",
		"/100%":              "http://[fd00::1]:80/100%25",
		`/"},"x":{"`:         "http://[fd00::1]:80/%22%7D,%22x%22:%7B%22",
		"/${TS_CERT_DOMAIN}": "http://[fd00::1]:80/$%7BTS_CERT_DOMAIN%7D",
	} {
		served := load(t, build(0, name("web", web(v1alpha1.Route{Mount: mount, Host: "fd00::1", Number: 80}))))
		handlers := served.Services["svc:web"].Web["web.example.ts.net:443"].Handlers
		if len(handlers) != 1 || handlers[mount] == nil || handlers[mount].Proxy != want {
			t.Errorf("mount %q: got %s", mount, must(json.Marshal(handlers)))
		}
	}
}

func TestBadEntryIsLeftOutAlone(t *testing.T) {
	config := build(0,
		name(`a"b`, web(root)),
		name("bad-ip", v1alpha1.Offer{Stream: &v1alpha1.Stream{ClusterIPs: []string{"nowhere"}}}),
		name("bad-port", v1alpha1.Offer{Stream: &v1alpha1.Stream{Forward: true, ClusterIPs: []string{"10.0.0.1"},
			Ports: []v1alpha1.StreamPort{{Number: 70000, Protocol: "TCP"}}}}),
		name("good", web(root)))
	if served := load(t, config); len(served.Services) != 1 || !slices.Equal(config.Advertised[0], []string{"svc:good"}) {
		t.Errorf("serving %s, advertising %v", config.Files[ingressconfig.ServeFile], config.Advertised)
	}
	if got := string(config.Files[ingressconfig.TranslationFile]); got != "{}" {
		t.Errorf("translations: %s", got)
	}
}

func TestCostBoundsTheFilesAndTheNewestGoesFirst(t *testing.T) {
	var services []*v1alpha1.VIPService
	total := 0
	for i := range 20 {
		offer := web(root, v1alpha1.Route{Mount: "/headless", Host: "db.shop.svc.cluster.local", Lookup: "db/http"})
		if i%2 == 1 {
			offer = v1alpha1.Offer{Stream: &v1alpha1.Stream{ClusterIPs: []string{"10.0.0.1", "fd00::1"}}}
		}
		service := name(fmt.Sprintf("name-%02d", i), offer)
		service.Status.Lookups = map[string]int32{"db/http": 8080}
		service.CreationTimestamp = metav1.NewTime(time.Unix(int64(100-i), 0))
		services, total = append(services, service), total+ingressconfig.Cost(&service.Spec)
	}

	whole := build(total, services...)
	if size := len(whole.Files[ingressconfig.ServeFile]) + len(whole.Files[ingressconfig.TranslationFile]); len(load(t,
		whole).Services) != 10 || size > total {
		t.Errorf("%d bytes for a cost of %d: %s", size, total, whole.Files[ingressconfig.ServeFile])
	}
	if cut := load(t, build(total*3/4, services...)); cut.Services["svc:name-00"] != nil || cut.Services["svc:name-18"] == nil {
		t.Error("past the budget, the newest name should go and the oldest stay")
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
