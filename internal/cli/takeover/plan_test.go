package takeover

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/proxy/ingressconfig"
)

func parse[T any](t *testing.T, manifest string) *T {
	t.Helper()
	object := new(T)
	if err := yaml.Unmarshal([]byte(manifest), object); err != nil {
		t.Fatal(err)
	}
	return object
}

func managed(t *testing.T, manifest string) managedObject {
	t.Helper()
	object := parse[unstructured.Unstructured](t, manifest)
	resource, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
	return managedObject{object, resource}
}

// frozenGroup is a takeover halfway: the group serves svc:web, whose VIPService is ready.
func frozenGroup(t *testing.T) *survey {
	t.Helper()
	config := parse[corev1.Secret](t, `metadata: {labels: {tailscale.com/secret-type: config, tailscale.com/parent-resource: proxies}}`)
	config.Data = map[string][]byte{"cap-106.hujson": []byte(`{"AuthKey":"tskey-secret","AdvertiseServices":["svc:web"]}`)}
	s := &survey{
		installed:  true,
		operatorID: "stock",
		binder:     parse[v1alpha1.Binder](t, `{spec: {operatorID: stock}, status: {operatorID: stock}}`),
		groups: []*tailscale.ProxyGroup{parse[tailscale.ProxyGroup](t,
			`{metadata: {name: proxies, uid: "1", annotations: {tailsyncer.dev/taking-over: "true"}}, spec: {type: ingress}}`)},
		configMaps: map[string]*corev1.ConfigMap{
			"proxies-ingress-config": {BinaryData: map[string][]byte{"serve-config.json": []byte(`{"Services":{"svc:web":{}}}`)}},
		},
		secrets: map[string]*corev1.Secret{"proxies-0-config": config,
			"web.example.ts.net": {Data: map[string][]byte{"tls.crt": []byte("issued")}}},
		services: map[string]*v1alpha1.VIPService{"web": parse[v1alpha1.VIPService](t, `
metadata: {name: web}
spec: {phase: Bound, proxyGroup: proxies, fqdn: web.example.ts.net, offer: {web: {https: true}}}
status: {addresses: [100.100.0.1], certificate: {state: Issued}}`)},
	}
	list(s, ingressconfig.NameOf(s.services["web"], "proxies"))
	return s
}

// list has the Shard of a name send it to the group.
func list(s *survey, name ingressconfig.Name) {
	body := v1alpha1.Pack(ingressconfig.List{Names: []ingressconfig.Name{name}})
	s.lists = map[string]*v1alpha1.NameList{names.ListForGroup(names.ShardOf(name.Hostname), "proxies"): {Body: body}}
}

func TestAGroupStaysFrozenWhileItsListIsBehind(t *testing.T) {
	for lag, spoil := range map[string]func(*ingressconfig.Name){
		"no name":        func(name *ingressconfig.Name) { name.Hostname = "other" },
		"no address":     func(name *ingressconfig.Name) { name.Registered = false },
		"no certificate": func(name *ingressconfig.Name) { name.Certificate = v1alpha1.CertificatePending },
		"not advertised": func(name *ingressconfig.Name) { name.Advertise = false },
		"other routes":   func(name *ingressconfig.Name) { name.Web.HTTPS = false },
	} {
		s := frozenGroup(t)
		name := ingressconfig.NameOf(s.services["web"], "proxies")
		spoil(&name)
		if list(s, name); !strings.HasPrefix(next(s).blocker, "svc:web is not yet in NameList") {
			t.Errorf("with %s, the next step is %+v", lag, next(s))
		}
	}
}

func next(s *survey, drop ...string) step {
	return plan(s, Options{Drop: drop})[0].steps[0]
}

const release = "remove that annotation and the stock finalizers from ProxyGroup proxies"

func TestAGroupStaysFrozenUntilNothingWouldBeLost(t *testing.T) {
	if got := next(frozenGroup(t)); got.description != release || got.blocker != "" {
		t.Fatalf("with all in place, the next step is %+v", got)
	}
	for want, spoil := range map[string]func(*survey, *v1alpha1.VIPService){
		"svc:web has no VIPService": func(s *survey, _ *v1alpha1.VIPService) { clear(s.services) },
		"svc:web is not bound":      func(_ *survey, v *v1alpha1.VIPService) { v.Spec.ProxyGroup = "other" },
		"svc:web is not registered": func(_ *survey, v *v1alpha1.VIPService) { v.Status.Addresses = nil },
		"svc:web does not have its certificate": func(_ *survey,
			v *v1alpha1.VIPService) {
			v.Status.Certificate.State = v1alpha1.CertificatePending
		},
		"svc:web would not be advertised": func(_ *survey, v *v1alpha1.VIPService) { v.Status.NoEndpoints = true },
		"the Binder reports operator ID":  func(s *survey, _ *v1alpha1.VIPService) { s.binder.Status.OperatorID = "flag" },
		"svc:db has no VIPService": func(s *survey, _ *v1alpha1.VIPService) {
			s.configMaps["proxies-ingress-config"].BinaryData["ingress-config.json"] = []byte(`{"svc:db":{}}`)
		},
		"serve-config.json of ConfigMap": func(s *survey, _ *v1alpha1.VIPService) {
			s.configMaps["proxies-ingress-config"].BinaryData["serve-config.json"] = []byte(`{`)
		},
	} {
		s := frozenGroup(t)
		spoil(s, s.services["web"])
		if got := next(s); !strings.HasPrefix(got.blocker, want) {
			t.Errorf("want to wait because %q, but the next step is %+v", want, got)
		}
	}
}

func TestADroppedNameIsNotWaitedFor(t *testing.T) {
	s := frozenGroup(t)
	clear(s.services)
	if got := next(s, " SVC:Web"); got.description != release {
		t.Errorf("the next step is %+v", got)
	}
}

func TestACertificateRoleGoesOnlyOnceTheGroupsRoleCoversIt(t *testing.T) {
	s := frozenGroup(t)
	s.groups = nil
	s.managed = []managedObject{managed(t, `{apiVersion: rbac.authorization.k8s.io/v1, kind: Role,
  metadata: {name: web.example.ts.net, labels: {tailscale.com/domain: web.example.ts.net, tailscale.com/proxy-group: proxies}}}`)}
	if got := next(s); got.blocker != "Role proxies does not list Secret web.example.ts.net yet" {
		t.Errorf("before it is covered, the next step is %+v", got)
	}
	s.roles = map[string]*rbacv1.Role{"proxies": {Rules: []rbacv1.PolicyRule{{ResourceNames: []string{"web.example.ts.net"}}}}}
	if got := next(s); got.blocker != "" || got.description != "delete Role web.example.ts.net" {
		t.Errorf("once it is covered, the next step is %+v", got)
	}
}

func TestOnlyTheStockOperatorsFieldsAreHandedOver(t *testing.T) {
	const secret = `{apiVersion: v1, kind: Secret, metadata: {name: s, labels: {tailscale.com/secret-type: TYPE}, managedFields: [
  {manager: operator, operation: Update, apiVersion: v1, fieldsType: FieldsV1,
    fieldsV1: {"f:metadata": {"f:labels": {"f:tailscale.com/managed": {}}}}},
  {manager: someone, operation: Update, apiVersion: v1, fieldsType: FieldsV1, fieldsV1: {"f:data": {"f:theirs": {}}}}]}}`
	for secretType, want := range map[string][]string{"config": {"metacontroller Apply", "someone Update"}, "state": nil, "null": nil} {
		var got []string
		child := managed(t, strings.Replace(secret, "TYPE", secretType, 1))
		for _, entry := range adopt(parent{kinds.ProxyGroup, frozenGroup(t).groups[0]}, child,
			"metacontroller").change.patch.Metadata.ManagedFields {
			got = append(got, entry.Manager+" "+string(entry.Operation))
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("a %s Secret:\n%s", secretType, diff)
		}
	}
}

func TestEgressKeepsItsPortsAndMovesOnlyOnceRouted(t *testing.T) {
	const clusterIP = `{apiVersion: v1, kind: Service,
  spec: {ports: [{port: 53, protocol: UDP, targetPort: 10007}, {port: 53, protocol: TCP, targetPort: 10008}]},
  metadata: {name: ts-dns-abcde, namespace: tailscale, labels: {tailscale.com/svc-type: egress, tailscale.com/proxy-group: proxies,
    tailscale.com/parent-resource: dns, tailscale.com/parent-resource-ns: shop}}}`
	s, name := frozenGroup(t), names.EgressService("shop", "dns")
	route := parse[v1alpha1.EgressRoute](t, `spec: {replicas: 2, egress: {ports: [{number: 53, protocol: TCP, proxyPort: 10500}]}}`)
	s.managed, s.routes = []managedObject{managed(t, clusterIP)}, map[string]*v1alpha1.EgressRoute{name: route}
	s.users = map[string]*corev1.Service{
		"tailscale/ts-dns-abcde": parse[corev1.Service](t, clusterIP),
		"shop/dns": parse[corev1.Service](t,
			`{metadata: {name: dns, namespace: shop}, spec: {externalName: ts-dns-abcde.tailscale.svc.k8s.example}}`),
	}

	if ports := next(s).change.patch.Spec.(map[string]v1alpha1.Egress)["egress"].Ports; ports[0].ProxyPort != 10008 {
		t.Errorf("the route gets %+v", ports)
	}
	s.groups = nil
	if got := next(s); !strings.Contains(got.blocker, "routed by no replica") {
		t.Errorf("before it is routed, the next step is %+v", got)
	}
	route.Spec.ReadyReplicas = 1
	got := next(s)
	if got.blocker != "" || got.change.resource != kube.Services || !strings.HasSuffix(got.description, name+".tailscale.svc.k8s.example") {
		t.Errorf("once it is routed, the next step is %+v", got)
	}
}

func TestWhatKeepsATakeoverFromStarting(t *testing.T) {
	if err := frozenGroup(t).checkStart(Options{}); err != nil {
		t.Fatal(err)
	}
	for want, spoil := range map[string]func(*survey){
		"still runs":              func(s *survey) { s.stock.Running = []string{"Pod tailscale/operator-x"} },
		"not installed":           func(s *survey) { s.installed = false },
		"--operator-id":           func(s *survey) { s.operatorID = "" },
		"does not serve Tailnets": func(s *survey) { s.groups[0].Spec.Tailnet = "other" },
		"--proxy-namespace":       func(s *survey) { s.groups[0].Status.Devices = []tailscale.Device{{}} },
	} {
		s := frozenGroup(t)
		spoil(s)
		if err := s.checkStart(Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want a refusal about %q, got %v", want, err)
		}
	}
}
