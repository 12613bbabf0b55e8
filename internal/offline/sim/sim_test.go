package sim_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/tailsyncer/tailsyncer/internal/offline/engine"
)

// These tests show that the simulation notices a controller's mistakes. They
// bring a group up, stop the controllers, and make the mistakes by hand.

const (
	fqdn        = "web.example.ts.net"
	servesHTTPS = `{"Services":{"svc:web":{"TCP":{"443":{"HTTPS":true}},"Web":{"` + fqdn + `:443":{}}}}}`
)

var (
	groups     = schema.GroupVersionResource{Group: "tailscale.com", Version: "v1alpha1", Resource: "proxygroups"}
	roles      = schema.GroupVersionResource{Group: "rbac.authorization.k8s.io", Version: "v1", Resource: "roles"}
	secrets    = schema.GroupVersionResource{Version: "v1", Resource: "secrets"}
	configMaps = schema.GroupVersionResource{Version: "v1", Resource: "configmaps"}
)

type world struct {
	*testing.T
	*engine.Engine
}

func newWorld(t *testing.T) world {
	cluster, err := engine.New(engine.Options{})
	if err != nil {
		t.Fatal(err)
	}
	w := world{t, cluster}
	w.create(groups, "", `{apiVersion: tailscale.com/v1alpha1, kind: ProxyGroup, metadata: {name: group}, spec: {type: ingress}}`)
	w.Stop()
	return w
}

func (w world) settle(err error) {
	w.Helper()
	if err == nil {
		err = w.Settle(w.Context())
	}
	if err != nil {
		w.Fatal(err)
	}
}

func (w world) create(resource schema.GroupVersionResource, namespace, manifest string) {
	var object unstructured.Unstructured
	err := yaml.Unmarshal([]byte(manifest), &object)
	if err == nil {
		_, err = w.Client().Resource(resource).Namespace(namespace).Create(w.Context(), &object, metav1.CreateOptions{})
	}
	w.settle(err)
}

func (w world) patch(resource schema.GroupVersionResource, name, patch string) {
	_, err := w.Client().Resource(resource).Namespace("tailscale").Patch(w.Context(), name, types.MergePatchType, []byte(patch),
		metav1.PatchOptions{})
	w.settle(err)
}

func (w world) writeFile(name, content string) {
	w.patch(configMaps, "group-ingress-config", fmt.Sprintf(`{"binaryData":{%q:%q}}`, name, encode(content)))
}

func (w world) writeConfig(content string) {
	w.patch(secrets, "group-0-config", fmt.Sprintf(`{"data":{"cap-106.hujson":%q}}`, encode(content)))
}

func encode(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func TestMistakesCrashTheProxy(t *testing.T) {
	for want, mistake := range map[string]func(world){
		`unknown field "Advertise"`: func(w world) { w.writeConfig(`{"Version":"alpha0","Locked":false,"Advertise":[]}`) },
		"unless Locked is false":    func(w world) { w.writeConfig(`{"Version":"alpha0"}`) },
		"unexpected end of JSON":    func(w world) { w.writeFile("serve-config.json", "{") },
		"firewall refuses": func(w world) {
			w.writeFile("ingress-config.json", `{"svc:a":{"IPv4Mapping":{"TailscaleServiceIP":"100.64.0.1","ClusterIP":"fd00::1"}}}`)
		},
		"cannot change from HTTPS to TCP": func(w world) {
			w.writeFile("serve-config.json", servesHTTPS)
			w.writeFile("serve-config.json", `{"Services":{"svc:web":{"TCP":{"443":{"TCPForward":"10.96.0.9:443"}}}}}`)
		},
	} {
		w := newWorld(t)
		mistake(w)
		if err := w.Sim().Crashes(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the crashes %v, want %q", err, want)
		}
	}
}

func TestIssuerNeedsItsSecretItsRoleAndANewName(t *testing.T) {
	w := newWorld(t)
	expect := func(after string, want int) {
		t.Helper()
		if got := w.Sim().Issued()[fqdn]; got != want {
			t.Fatalf("after %s, %d certificates were issued, want %d", after, got, want)
		}
	}
	w.writeFile("serve-config.json", servesHTTPS)
	expect("the serve config", 0)
	w.create(secrets, "tailscale", `{apiVersion: v1, kind: Secret, metadata: {name: `+fqdn+`}}`)
	expect("the Secret", 0)
	w.patch(roles, "group", `{"rules":[{"apiGroups":[""],"resources":["secrets"],"verbs":["get","patch","update"]}]}`)
	expect("the Role", 1)

	w.patch(secrets, fqdn, `{"data":null}`)
	expect("losing the certificate", 1)
	w.writeFile("serve-config.json", "")
	w.writeFile("serve-config.json", servesHTTPS)
	expect("an empty file, which is skipped", 1)
	w.writeFile("serve-config.json", "{}")
	w.writeFile("serve-config.json", servesHTTPS)
	expect("the name left and returned", 2)
}
