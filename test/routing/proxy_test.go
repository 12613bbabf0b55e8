//go:build linux

package routing

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"testing"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"tailscale.com/ipn"
	"tailscale.com/ipn/ipnlocal"
	"tailscale.com/ipn/ipnlocal/ipnlocaltest"
	"tailscale.com/ipn/store/mem"
	"tailscale.com/tailcfg"
	"tailscale.com/tsd"
	"tailscale.com/types/netmap"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/offline/engine"
	"github.com/tailsyncer/tailsyncer/internal/proxy/ingressconfig"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/internal/webhook/webhooktest"
	"github.com/tailsyncer/tailsyncer/pkg/hooks"
	"github.com/tailsyncer/tailsyncer/test/internal/netns"
)

func TestMain(m *testing.M) { netns.Main(m.Run) }

const (
	hostname = "shop"
	fqdn     = hostname + ".example.ts.net"
)

var (
	serviceAddress = netip.MustParseAddrPort("100.100.0.1:80")
	clientAddress  = netip.MustParseAddrPort("100.64.0.2:4000")
)

// world is the hooks, the stock proxy, and the backends "one", "two" and "three".
type world struct {
	*testing.T
	hooks   *hooks.Hooks
	proxy   *ipnlocal.LocalBackend
	related []webhooktest.Object
}

func newWorld(t *testing.T) *world {
	built, err := hooks.New(hooks.Options{Settings: hooks.DefaultSettings(), API: engine.API(embedded.New(embedded.Options{}))})
	must(t, err)
	w := &world{T: t, hooks: built, proxy: newProxy(t)}

	w.related = []webhooktest.Object{&networkingv1.IngressClass{
		TypeMeta:   webhook.TypeMeta(networkingv1.SchemeGroupVersion, "IngressClass"),
		ObjectMeta: metav1.ObjectMeta{Name: "tailscale"},
		Spec:       networkingv1.IngressClassSpec{Controller: names.IngressController},
	}}
	for _, name := range []string{"one", "two", "three"} {
		w.related = append(w.related, startBackend(t, name))
	}
	return w
}

// newProxy starts from a stored login, since a proxy that has none serves nothing.
func newProxy(t *testing.T) *ipnlocal.LocalBackend {
	store, system := new(mem.Store), tsd.NewSystem()
	must(t, store.WriteState(ipn.CurrentProfileStateKey, []byte("profile-1")))
	must(t, store.WriteState(ipn.KnownProfilesStateKey, []byte(`{"1": {"ID": "1", "Key": "profile-1"}}`)))
	must(t, store.WriteState("profile-1", []byte(`{"WantRunning": true}`)))
	system.Set(store)
	proxy := ipnlocaltest.NewBackendWithSys(t, system)
	// The proxy waits a while for news of a client that it does not know, on every request.
	client := &tailcfg.Node{ID: 2, Addresses: []netip.Prefix{netip.PrefixFrom(clientAddress.Addr(), 32)}}
	proxy.ForTest().SetNetMap(&netmap.NetworkMap{
		SelfNode: (&tailcfg.Node{ID: 1, Name: "proxy.example.ts.net."}).View(),
		Peers:    []tailcfg.NodeView{client.View()},
	})
	return proxy
}

// startBackend answers with its name and the request's URI.
func startBackend(t *testing.T, name string) *corev1.Service {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, name, " ", r.RequestURI) }))
	t.Cleanup(server.Close)
	address := netip.MustParseAddrPort(server.Listener.Addr().String())
	return &corev1.Service{
		TypeMeta:   webhook.TypeMeta(corev1.SchemeGroupVersion, "Service"),
		ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: name},
		Spec: corev1.ServiceSpec{ClusterIP: address.Addr().String(),
			Ports: []corev1.ServicePort{{Name: "http", Port: int32(address.Port())}}},
	}
}

// serve gives the proxy the config for an Ingress, and returns what its author is told.
func (w *world) serve(spec networkingv1.IngressSpec) (problems string) {
	spec.IngressClassName, spec.TLS = new("tailscale"), []networkingv1.IngressTLS{{Hosts: []string{hostname}}}
	ingress := &networkingv1.Ingress{
		TypeMeta: webhook.TypeMeta(networkingv1.SchemeGroupVersion, "Ingress"),
		ObjectMeta: metav1.ObjectMeta{
			Namespace: "default", Name: "shop", UID: "uid",
			Annotations: map[string]string{names.AnnotationProxyGroup: "edge", names.AnnotationHTTPOnly: "true"},
		},
		Spec: spec,
	}
	body, err := w.hooks.Call(w.Context(), "ingress", "sync", webhooktest.Request{Parent: ingress, Related: w.related}.Body(w))
	must(w.T, err)
	var answer struct {
		Attachments []v1alpha1.Exposure
		Annotations map[string]string
	}
	must(w.T, json.Unmarshal(body, &answer))

	service := &v1alpha1.VIPService{ObjectMeta: metav1.ObjectMeta{Name: hostname}}
	service.Spec = v1alpha1.VIPServiceSpec{Phase: v1alpha1.PhaseBound, ProxyGroup: "edge", FQDN: fqdn,
		Offer: *answer.Attachments[0].Spec.Offer}
	service.Status.Addresses = []string{serviceAddress.Addr().String()}
	var config ipn.ServeConfig
	built := ingressconfig.Build(ingressconfig.Group{}, []ingressconfig.Name{ingressconfig.NameOf(service, "edge")})
	must(w.T, json.Unmarshal(built.Files[ingressconfig.ServeFile], &config))
	must(w.T, w.proxy.SetServeConfig(&config, ""))
	w.proxy.ForTest().SetIPServiceMappings(netmap.IPServiceMappings{serviceAddress.Addr(): "svc:" + hostname})
	return answer.Annotations[names.AnnotationStatus]
}

// get returns a backend's answer, or "" if the proxy answered with an error.
func (w *world) get(uri string) string {
	request, err := http.NewRequestWithContext(w.Context(), http.MethodGet, "http://"+fqdn+uri, nil)
	must(w.T, err)
	response, err := (&http.Transport{DialContext: w.dial, DisableKeepAlives: true}).RoundTrip(request)
	must(w.T, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	must(w.T, err)
	if response.StatusCode >= http.StatusBadRequest {
		return ""
	}
	return string(body)
}

func (w *world) dial(context.Context, string, string) (net.Conn, error) {
	handle, _ := w.proxy.TCPHandlerForDst(clientAddress, serviceAddress)
	if handle == nil {
		return nil, fmt.Errorf("the proxy does not serve %s", serviceAddress)
	}
	client, server := net.Pipe()
	go func() { _ = handle(server) }() // It ends with io.EOF after its one connection.
	return client, nil
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
