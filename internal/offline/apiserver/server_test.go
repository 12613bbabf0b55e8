package apiserver_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
)

const widgets = `
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [size]
              x-kubernetes-validations: [{rule: "self.size < 100 || self.colour == 'blue'", message: a large one is blue}]
              properties:
                size: {type: integer, minimum: 1}
                colour: {type: string, enum: [red, blue], default: red}
                code: {type: string, pattern: "^[a-z]+$"}
                serial: {type: string, x-kubernetes-validations: [{rule: self == oldSelf, message: it is fixed}]}
                parts: {type: array, items: {type: string}, x-kubernetes-list-type: set}
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}`

type fixture struct {
	*testing.T
	*apiserver.Server
	collector *apiserver.Collector
}

func newFixture(t *testing.T) fixture {
	custom, err := apiserver.CustomResource([]byte(widgets))
	if err != nil {
		t.Fatal(err)
	}
	server := apiserver.New("test", time.Now, []*apiserver.Resource{custom})
	f := fixture{t, server, apiserver.NewCollector(server)}
	f.apply("Namespace", "default", "{}")
	return f
}

func (f fixture) key(kind, name string) apiserver.Key {
	for _, resource := range f.Resources() {
		if resource.Kind == kind {
			return resource.Key("default", name)
		}
	}
	panic(kind)
}

func (f fixture) try(manager, kind, name, text string) (*apiserver.Object, error) {
	var fields apiserver.Fields
	f.must(yaml.Unmarshal([]byte(text), &fields))
	return f.Apply(f.key(kind, name), manager, fields)
}

func (f fixture) apply(kind, name, text string) *apiserver.Object {
	f.Helper()
	object, err := f.try("test", kind, name, text)
	f.must(err)
	return object
}

func (f fixture) patch(kind, name, patch string, subresources ...string) (*unstructured.Unstructured, error) {
	return f.Resource(f.key(kind, name).Resource.GroupVersionResource).Namespace("default").
		Patch(f.Context(), name, types.MergePatchType, []byte(patch), metav1.PatchOptions{}, subresources...)
}

func (f fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f fixture) want(got any, want string) {
	f.Helper()
	if fmt.Sprint(got) != want {
		f.Errorf("got %v, want %s", got, want)
	}
}

func (f fixture) collect() {
	for range 10 {
		f.collector.Step()
	}
}

func TestVersionsMoveOnlyWithChange(t *testing.T) {
	f := newFixture(t)
	first := f.apply("Widget", "a", "{spec: {size: 1, unknown: 2}, status: {ignored: true}}")
	f.want(first.Body, "map[spec:map[colour:red size:1]]")
	f.want(f.apply("Widget", "a", "spec: {size: 1, colour: red}").ResourceVersion, first.ResourceVersion)
	f.want(f.apply("Widget", "a", "{metadata: {labels: {a: b}}, spec: {size: 1}}").Generation, "1")

	patched, err := f.patch("Widget", "a", `{"spec": {"size": 9}, "status": {"seen": 1}}`, "status")
	f.must(err)
	f.want([]any{patched.GetGeneration(), patched.Object["spec"], patched.Object["status"]}, "[1 map[colour:red size:1] map[seen:1]]")
	second := f.apply("Widget", "a", "spec: {size: 2}")
	f.want([]any{second.Generation, second.Field("status")}, "[2 map[seen:1]]")

	if _, err := f.Update(first.Draft()); err == nil {
		t.Error("an update from an old version was accepted")
	}
	f.must(f.Delete(first.Key(), metav1.DeleteOptions{}))
	if f.apply("Widget", "a", "spec: {size: 1}").UID == first.UID {
		t.Error("a new object has its predecessor's UID")
	}
}

func TestApplyKeepsWhatOthersWrote(t *testing.T) {
	f := newFixture(t)
	f.apply("Secret", "a", "{metadata: {labels: {ours: x}, finalizers: [a.example/ours]}, data: {ours: eA==}}")
	_, err := f.patch("Secret", "a", `{"metadata": {"labels": {"theirs": "y"}, "finalizers": ["a.example/ours", "a.example/theirs"]},
		"data": {"theirs": "eQ=="}}`)
	f.must(err)
	secret := f.apply("Secret", "a", "{}")
	f.want([]any{secret.Labels, secret.Finalizers, secret.Body}, "[map[theirs:y] [a.example/theirs] map[data:map[theirs:eQ==] type:Opaque]]")
}

func TestServicesGetAndKeepAddresses(t *testing.T) {
	f := newFixture(t)
	f.apply("Service", "chosen", "spec: {clusterIP: 10.96.1.1, ports: [{port: 80}]}")
	for _, port := range []string{"80", "81"} {
		service := f.apply("Service", "dual", "spec: {type: NodePort, ipFamilyPolicy: PreferDualStack, ports: [{port: "+port+"}]}")
		f.want([]any{service.Generation, service.Field("spec", "clusterIPs")}, "[0 [10.96.1.2 fd00:10:96::1:103]]")
		f.want(service.Field("spec", "ports"), "[map[nodePort:30086 port:"+port+" protocol:TCP targetPort:"+port+"]]")
	}
	f.want(f.apply("Service", "six", "spec: {ipFamilies: [IPv6], ports: [{port: 80}]}").Field("spec", "clusterIP"), "fd00:10:96::1:104")
	f.want(f.apply("Service", "headless", "spec: {clusterIP: None}").Field("spec", "clusterIPs"), "[None]")
}

func TestOnlyALoadBalancerHasItsStatus(t *testing.T) {
	f := newFixture(t)
	const status = `{"status": {"loadBalancer": {"ingress": [{"ip": "100.64.0.1"}]}}}`
	f.apply("Service", "a", "spec: {type: LoadBalancer, ports: [{port: 80}]}")
	patched, err := f.patch("Service", "a", status, "status")
	f.must(err)
	f.want(patched.Object["status"], "map[loadBalancer:map[ingress:[map[ip:100.64.0.1 ipMode:VIP]]]]")
	f.want(f.apply("Service", "a", "spec: {ports: [{port: 80}]}").Field("status"), "map[loadBalancer:map[]]")
	if _, err := f.patch("Service", "a", status, "status"); err == nil {
		t.Error("a ClusterIP Service took a load balancer status")
	}
}

func TestRefusalsNameTheField(t *testing.T) {
	for _, test := range []struct{ kind, text, want string }{
		{"ConfigMap", "data: {a: " + strings.Repeat("x", 1<<20+1) + "}", "data: Too long"},
		{"Secret", "stringData: {a: " + strings.Repeat("x", 1<<20+1) + "}", "data: Too long"},
		{"Secret", "metadata: {annotations: {a: " + strings.Repeat("x", 256<<10) + "}}", "metadata.annotations: Too long"},
		{"Secret", "metadata: {labels: {a: " + strings.Repeat("x", 64) + "}}", "metadata.labels"},
		{"Secret", "type: kubernetes.io/tls", "data[tls.crt]: Required"},
		{"Secret", "data: {a: not base64}", "/data/a has the wrong type"},
		{"Service", "metadata: {annotations: {expose: true}}", "/metadata/annotations/expose has the wrong type"},
		{"Service", "spec: {ports: [{port: '80'}]}", "/spec/ports/0/port has the wrong type"},
		{"Service", "spec: {ports: [{port: 80}, {port: 81}]}", "spec.ports[0].name: Required"},
		{"Service", "spec: {clusterIP: 10.0.0.1, ports: [{port: 80}]}", "already allocated to Service default/taken"},
		{"Ingress", "spec: {rules: [{http: {paths: [{path: /, backend: {}}]}}]}", "paths[0].pathType: Required"},
		{"Widget", "spec: {}", "spec.size: Required"},
		{"Widget", "spec: {size: 0}", "spec.size: Invalid"},
		{"Widget", "spec: {size: big}", "must be of type integer"},
		{"Widget", "spec: {size: 1, colour: green}", "spec.colour: Unsupported"},
		{"Widget", "spec: {size: 1, code: A}", "spec.code: Invalid"},
	} {
		f := newFixture(t)
		f.apply("Service", "taken", "spec: {clusterIP: 10.0.0.1, ports: [{port: 80}]}")
		if _, err := f.try("test", test.kind, "a", test.text); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s %.60s: got %.200v, want %q", test.kind, test.text, err, test.want)
		}
	}
}

func TestCustomResourcesKeepTheirRules(t *testing.T) {
	f := newFixture(t)
	f.apply("Widget", "old", "{spec: {size: 100, colour: blue, serial: a}}")
	for _, test := range []struct{ name, spec, want string }{
		{"new", "{size: 100}", "a large one is blue"},
		{"new", "{size: 1, parts: [a, a]}", "spec.parts[1]: Duplicate value"},
		{"old", "{size: 100, serial: a}", "a large one is blue"},
		{"old", "{size: 1, serial: b}", "it is fixed"},
	} {
		if _, err := f.try("test", "Widget", test.name, "{spec: "+test.spec+"}"); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s %s: got %v, want %q", test.name, test.spec, err, test.want)
		}
	}
}

func TestAFaultThatWasStoredBlocksNoOtherChange(t *testing.T) {
	f := newFixture(t)
	stored, err := apiserver.NewObject(f.key("Widget", "old").Resource, apiserver.Fields{
		"metadata": apiserver.Fields{"name": "old", "namespace": "default"},
		"spec":     apiserver.Fields{"size": int64(1), "colour": "red", "code": "UPPER"},
	})
	f.must(err)
	f.Load(stored, "test")
	if got := f.apply("Widget", "old", "{spec: {size: 2, code: UPPER}}").Field("spec", "size"); got != int64(2) {
		t.Errorf("the size is %v", got)
	}
}

func TestPropagation(t *testing.T) {
	for policy, want := range map[metav1.DeletionPropagation]string{
		metav1.DeletePropagationBackground: "owner gone, child terminating",
		metav1.DeletePropagationForeground: "owner terminating, child terminating",
		metav1.DeletePropagationOrphan:     "owner gone, child alive",
	} {
		t.Run(string(policy), func(t *testing.T) {
			f := newFixture(t)
			owner := f.apply("Widget", "owner", "spec: {size: 1}")
			draft := f.apply("Widget", "child", "{metadata: {finalizers: [a.example/hold]}, spec: {size: 1}}").Draft()
			draft.OwnerReferences = []metav1.OwnerReference{owner.ControllerReference()}
			child, err := f.Update(draft)
			f.must(err)
			state := func(object *apiserver.Object) string {
				switch now := f.Get(object.Key()); {
				case now == nil:
					return "gone"
				case now.Terminating() && now.Generation == 2:
					return "terminating"
				default:
					return "alive"
				}
			}

			f.must(f.Delete(owner.Key(), metav1.DeleteOptions{PropagationPolicy: &policy}))
			f.collect()
			f.want("owner "+state(owner)+", child "+state(child), want)
			_, err = f.Update(f.Get(child.Key()).Without("a.example/hold"))
			f.must(err)
			f.collect()
			f.want(state(owner), "gone")
		})
	}
}

func TestADeletedNamespaceIsEmptied(t *testing.T) {
	f := newFixture(t)
	secret, namespace := f.apply("Secret", "a", "{}"), f.key("Namespace", "default")
	f.must(f.Delete(namespace, metav1.DeleteOptions{}))
	if _, err := f.try("test", "Secret", "b", "{}"); err == nil {
		t.Error("a terminating namespace took a new object")
	}
	f.collect()
	if f.Get(secret.Key()) != nil || f.Get(namespace) != nil {
		t.Error("the namespace or its Secret is left")
	}
}
