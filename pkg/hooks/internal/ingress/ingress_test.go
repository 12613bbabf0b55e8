package ingress_test

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	"pgregory.net/rapid"
	"tailscale.com/ipn"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/proxy/ingressconfig"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/webhook"
	"github.com/tailsyncer/tailsyncer/internal/webhook/webhooktest"
	"github.com/tailsyncer/tailsyncer/pkg/hooks/internal/ingress"
)

func backendService(name string, spec corev1.ServiceSpec) *corev1.Service {
	spec.Ports = []corev1.ServicePort{
		{Name: "http", Port: 80, TargetPort: intstr.FromString("web")},
		{Name: "https", Port: 8443},
		{Name: "dns", Port: 53, Protocol: corev1.ProtocolUDP},
	}
	return &corev1.Service{TypeMeta: webhook.TypeMeta(corev1.SchemeGroupVersion, "Service"),
		ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: name}, Spec: spec}
}

var surroundings = []webhooktest.Object{
	&networkingv1.IngressClass{
		TypeMeta:   webhook.TypeMeta(networkingv1.SchemeGroupVersion, "IngressClass"),
		ObjectMeta: metav1.ObjectMeta{Name: "tailscale"},
		Spec:       networkingv1.IngressClassSpec{Controller: "tailscale.com/ts-ingress"},
	},
	backendService("v4", corev1.ServiceSpec{ClusterIP: "10.0.0.1"}),
	backendService("v6", corev1.ServiceSpec{ClusterIP: "fd00::1"}),
	backendService("headless", corev1.ServiceSpec{ClusterIP: "None"}),
	backendService("external", corev1.ServiceSpec{Type: corev1.ServiceTypeExternalName, ExternalName: "db.example.com."}),
}

func pick[T any](t *rapid.T, choices ...T) T { return rapid.SampledFrom(choices).Draw(t, "choice") }

func anyBackend(t *rapid.T) networkingv1.IngressBackend {
	name := pick(t, "v4", "v6", "headless", "external", "missing", "")
	if name == "" {
		return networkingv1.IngressBackend{Resource: &corev1.TypedLocalObjectReference{Kind: "Bucket", Name: "b"}}
	}
	port := pick(t, networkingv1.ServiceBackendPort{Name: "http"}, networkingv1.ServiceBackendPort{Name: "none"},
		networkingv1.ServiceBackendPort{Number: 8443}, networkingv1.ServiceBackendPort{Number: 53})
	return networkingv1.IngressBackend{Service: &networkingv1.IngressServiceBackend{Name: name, Port: port}}
}

func anyIngress(t *rapid.T) *networkingv1.Ingress {
	hosts := []string{"web", "web.example.ts.net", "api.example.com", "*.example.com", strings.Repeat("x", 70) + ".com"}
	object := &networkingv1.Ingress{
		TypeMeta: webhook.TypeMeta(networkingv1.SchemeGroupVersion, "Ingress"),
		ObjectMeta: metav1.ObjectMeta{
			Namespace: "shop", Name: pick(t, "web", "a.b", strings.Repeat("n.", 126)+"n"), UID: "uid",
			Annotations: map[string]string{names.AnnotationProxyGroup: pick(t, "edge", " Edge\n", "no such/group")},
		},
		Spec: networkingv1.IngressSpec{IngressClassName: new("tailscale")},
	}
	for range pick(t, 0, 1, 2) {
		key := pick(t, names.AnnotationTags, names.AnnotationHTTPEndpoint, names.AnnotationHTTPRedirect, names.AnnotationHTTPOnly,
			names.AnnotationRetain)
		object.Annotations[key] = pick(t, "", "true", "enabled", "tag:a, tag:b", "7d", "\x00")
	}
	for range pick(t, 0, 1, 2) {
		object.Spec.TLS = append(object.Spec.TLS, networkingv1.IngressTLS{Hosts: rapid.SliceOfN(rapid.SampledFrom(hosts), 0, 2).Draw(t, "hosts")})
	}
	if pick(t, true, false) {
		object.Spec.DefaultBackend = new(anyBackend(t))
	}
	for range pick(t, 0, 1, 3) {
		rule := networkingv1.IngressRule{Host: pick(t, append(hosts, "", "")...)}
		for range pick(t, 0, 1, 2) {
			if rule.HTTP == nil {
				rule.HTTP = &networkingv1.HTTPIngressRuleValue{}
			}
			rule.HTTP.Paths = append(rule.HTTP.Paths, networkingv1.HTTPIngressPath{
				Path:     pick(t, "", "/", "/"+rapid.String().Draw(t, "path")),
				PathType: new(pick(t, networkingv1.PathTypeExact, networkingv1.PathTypePrefix)),
				Backend:  anyBackend(t),
			})
		}
		object.Spec.Rules = append(object.Spec.Rules, rule)
	}
	return object
}

func TestEveryIngressGetsAConfigOrAReason(t *testing.T) {
	config := settings.Default()
	config.AllowExternalNameBackends = true
	controller := ingress.Kind(config, time.Now).Controller

	webhooktest.Check(t, func(r *rapid.T) {
		response := webhooktest.Call[networkingv1.IngressStatus, v1alpha1.Exposure](t, controller, webhook.Sync,
			webhooktest.Request{Parent: anyIngress(r), Related: surroundings})
		if len(response.Attachments) == 0 && response.Annotations[names.AnnotationStatus] == nil {
			r.Fatal("neither a claim nor a reason")
		}
		for _, exposure := range response.Attachments {
			if errs := validation.IsDNS1123Subdomain(exposure.Name); len(errs) > 0 {
				r.Fatalf("Exposure %q: %v", exposure.Name, errs)
			}
			checkServed(r, exposure.Spec.Offer)
		}
	})
}

// checkServed checks that each route becomes a handler whose URL leads back to it.
func checkServed(t *rapid.T, offer *v1alpha1.Offer) {
	service := &v1alpha1.VIPService{ObjectMeta: metav1.ObjectMeta{Name: offer.Hostname}}
	service.Spec = v1alpha1.VIPServiceSpec{Phase: v1alpha1.PhaseBound, ProxyGroup: "edge",
		FQDN: offer.Hostname + ".example.ts.net", Offer: *offer}
	service.Status.Addresses, service.Status.Lookups = []string{"100.100.0.1"}, map[string]int32{"headless/http": 8080}
	service.Status.Certificate = &v1alpha1.Certificate{State: v1alpha1.CertificateIssued}

	var served ipn.ServeConfig
	built := ingressconfig.Build(ingressconfig.Group{}, []ingressconfig.Name{ingressconfig.NameOf(service, "edge")})
	if err := json.Unmarshal(built.Files[ingressconfig.ServeFile], &served); err != nil {
		t.Fatal(err)
	}
	listener := service.Spec.FQDN + map[bool]string{true: ":443", false: ":80"}[offer.Web.HTTPS]
	for _, entry := range served.Services {
		for i, route := range offer.Web.Routes {
			if route.Host == "" || (i+1 < len(offer.Web.Routes) && offer.Web.Routes[i+1].Mount == route.Mount) {
				continue // It has no backend, or its mount is the exact route's.
			}
			target, err := url.Parse(entry.Web[ipn.HostPort(listener)].Handlers[route.Mount].Proxy)
			if err != nil || target.Hostname() != route.Host || target.Path != route.Mount || target.RawQuery != "" || target.Fragment != "" {
				t.Fatalf("route %+v became %v (%v)", route, target, err)
			}
		}
	}
	if len(served.Services) != 1 {
		t.Fatalf("offer %+v is not served", offer)
	}
}
