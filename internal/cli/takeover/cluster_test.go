package takeover

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic/fake"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
)

func stockDeployment(env string) string {
	return `{apiVersion: apps/v1, kind: Deployment, metadata: {name: operator, namespace: tailscale},
  spec: {template: {spec: {containers: [{name: operator, image: tailscale/k8s-operator, env: [` + env + `]}]}}}}`
}

// dryRun returns what a dry run prints for a cluster of these objects, and its refusal.
func dryRun(t *testing.T, drop []string, manifests ...string) (output, refusal string) {
	t.Helper()
	resources := []schema.GroupVersionResource{
		kube.CompositeControllers, kube.DecoratorControllers, kube.ServiceAccounts, kube.Roles, kube.RoleBindings, kube.Secrets, kube.ConfigMaps,
		kube.EndpointSlices, kube.ServiceMonitors, kube.StatefulSets, kube.Deployments, kube.IngressClasses, admissionPolicies, admissionBindings,
	}
	for _, kind := range kinds.All() {
		resources = append(resources, kind.StockResource())
	}
	lists := map[schema.GroupVersionResource]string{}
	for _, resource := range resources {
		lists[resource] = "List"
	}
	client := fake.NewSimpleDynamicClientWithCustomListKinds(runtime.NewScheme(), lists)
	for _, manifest := range manifests {
		object := managed(t, manifest)
		if kind := kinds.Find(object.GetKind()); kind != nil {
			object.resource = kind.StockResource()
		}
		if err := client.Tracker().Create(object.resource, object.Unstructured, object.GetNamespace()); err != nil {
			t.Fatal(err)
		}
	}
	var printed strings.Builder
	err := (&Takeover{Client: client, Options: Options{Namespace: "tailscale", Drop: drop}, Out: &printed}).DryRun(t.Context())
	if err != nil {
		refusal = err.Error()
	}
	return printed.String(), refusal
}

// expect takes a text that starts with "!" for one that must not be there.
func expect(t *testing.T, output string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if text, unwanted := strings.CutPrefix(text, "!"); strings.Contains(output, text) == unwanted {
			t.Errorf("want %q to be there: %t\n%s", text, !unwanted, output)
		}
	}
}

func TestTheInProcessAPIProxyMustBeReplacedFirst(t *testing.T) {
	const stop, refused = "scale its Deployment to 0", "cuts off everyone"
	for env, want := range map[string][]string{
		`{name: APISERVER_PROXY, value: "true"}, {name: PROXY_TAGS, value: "tag:a,tag:b"}`: {
			refused, "!" + stop, "mode: auth", `"dst": ["tag:a"], "app": {"tailscale.com/cap/kubernetes"`, `{"svc:kube-api": ["tag:a"]}`,
			"allowImpersonation=true",
			"kubectl -n tailscale set env deployment/operator APISERVER_PROXY=false",
		},
		`{name: APISERVER_PROXY, value: noauth},
  {name: OPERATOR_HOSTNAME, value: prod}`: {"its own device, prod ", "mode: noauth", "!impersonate"},
		`{name: AUTH_PROXY, value: "1"}`:                                           {refused, "AUTH_PROXY=false"},
		`{name: APISERVER_PROXY, valueFrom: {configMapKeyRef: {name: a, key: b}}}`: {refused},
		`{name: APISERVER_PROXY, value: "false"},
  {name: PROXY_TAGS, value: "tag:a"}`: {"!" + refused, stop, "with the settings --proxy-tags=tag:a"},
		`{name: PROXY_PRIORITY_CLASS_NAME, value: high}`: {"pod.priorityClassName: high"},
	} {
		_, refusal := dryRun(t, nil, stockDeployment(env))
		expect(t, refusal, want...)
	}
}

func stockStatefulSet(name, labels string) string {
	return `{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: ` + name + `, namespace: tailscale,
  labels: {tailscale.com/managed: "true", ` + labels + `}},
  spec: {template: {spec: {serviceAccountName: proxies}}}}`
}

func TestAProxyThatNothingAsksForIsListedAndKeepsItsAccount(t *testing.T) {
	output, _ := dryRun(t, nil, stockDeployment(""),
		`{apiVersion: v1, kind: ServiceAccount, metadata: {name: proxies, namespace: tailscale}}`,
		`{apiVersion: v1, kind: Service,
  metadata: {name: db, namespace: shop, annotations: {tailscale.com/proxy-group: g}, finalizers: [tailscale.com/finalizer]}}`,
		stockStatefulSet("ts-db-abcde",
			"tailscale.com/parent-resource-type: svc, tailscale.com/parent-resource-ns: shop, tailscale.com/parent-resource: db"))
	expect(t, output, "Service shop/db: it no longer asks for StatefulSet tailscale/ts-db-abcde",
		"would annotate ServiceAccount tailscale/proxies to be kept",
		"!would label", "!would wait for the Pods")
}

func TestOnlyTheStockOperatorsAdmissionPoliciesAreDeleted(t *testing.T) {
	policy := func(name, message string) string {
		return `{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {name: ` + name + `},
  spec: {validations: [{message: '` + message + `'}]}}`
	}
	output, _ := dryRun(t, nil, policy("ts-ingress-shop", `Annotation "tailscale.com/proxy-group" cannot be used`),
		policy("ts-ingress-rules", "no"))
	expect(t, output, "would delete ValidatingAdmissionPolicy ts-ingress-shop", "!ts-ingress-rules")
}

func TestAReleaseIsEditedOnceAndOnlyWhereItMustBe(t *testing.T) {
	const untouched = "---\n# Source: deployment.yaml\napiVersion: apps/v1\nkind: Deployment\nmetadata: {name: tailscale}\n"
	const class = "---\napiVersion: networking.k8s.io/v1\nkind: IngressClass\nmetadata: {name: tailscale}\n"
	stored := &helmRelease{secret: &corev1.Secret{},
		fields: map[string]json.RawMessage{"namespace": []byte(`"tailscale"`), "config": []byte(`{"n":12345678901234567890}`)}}
	stored.Manifest = class + untouched
	s := chart{release: stored, shared: []managedObject{managed(t, class)}}

	var err error
	if s.release, err = decodeRelease(&corev1.Secret{Data: s.keepInRelease()[0].change.patch.Data}); err != nil {
		t.Fatal(err)
	}
	if got := s.release.Manifest; !strings.HasSuffix(got, untouched) || strings.Count(got, "helm.sh/resource-policy: keep") != 1 {
		t.Errorf("the manifest is now:\n%s", got)
	}
	if !slices.Equal(s.release.fields["config"], stored.fields["config"]) || len(s.keepInRelease()) > 0 {
		t.Errorf("the values are now %s, and %d steps are left", s.release.fields["config"], len(s.keepInRelease()))
	}
}

func TestAStandaloneProxyIsTakenOverOnlyIfTheSyncerServesIt(t *testing.T) {
	const labels = "tailscale.com/parent-resource-type: ingress, tailscale.com/parent-resource-ns: shop, tailscale.com/parent-resource: web"
	controller := func(name string) string {
		return `{apiVersion: metacontroller.k8s.io/v1alpha1, kind: CompositeController, metadata: {name: tailsyncer-` + name + `},
  spec: {parentResource: {apiVersion: tailscale.com/v1alpha1}}}`
	}
	run := func(mode string, drop ...string) (string, string) {
		return dryRun(t, drop, controller("proxygroup"), controller("dnsconfig"), stockStatefulSet("ts-web-abcde", labels),
			`{apiVersion: tailsyncer.dev/v1alpha1, kind: Binder, metadata: {name: tailsyncer}, status: {operatorID: us, ungrouped: "`+mode+`"}}`,
			`{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web, namespace: shop, finalizers: [tailscale.com/finalizer]}}`,
			`{apiVersion: tailscale.com/v1alpha1, kind: DNSConfig, metadata: {name: dns, finalizers: [tailscale.com/finalizer]}}`,
			`{apiVersion: tailscale.com/v1alpha1, kind: Connector, metadata: {name: router, finalizers: [tailscale.com/finalizer]}}`,
			`{apiVersion: v1, kind: Service, metadata: {name: ts-web-abcde, namespace: tailscale,
  annotations: {tailscale.com/magic-dnsname: web.example.ts.net}, labels: {tailscale.com/managed: "true", `+labels+`}}}`)
	}
	const adopted = "would label StatefulSet tailscale/ts-web-abcde for DedicatedProxy"
	const cleared = "would remove tailscale.com/finalizer from Ingress shop/web"

	output, refusal := run("dedicated")
	expect(t, output, "would wait for Ingress shop/web to be granted", adopted, cleared,
		"would wait for the Pods of StatefulSet tailscale/ts-web-abcde",
		"Connector router: controller tailsyncer-connector is not installed", "!from Connector router")
	expect(t, refusal, "!DNSConfig")

	output, refusal = run("")
	expect(t, output, "Ingress shop/web: "+needsDedicated, "!"+adopted, "!"+cleared)
	expect(t, refusal, "the DNSConfig would lose web.example.ts.net (Ingress shop/web)")

	output, refusal = run("", "shop/web")
	expect(t, output, "Ingress shop/web: --drop names it", "!"+adopted, "would remove tailscale.com/finalizer from DNSConfig dns")
	expect(t, refusal, "!DNSConfig")
}

func TestARenamedStockOperatorIsFoundByItsOwnLabel(t *testing.T) {
	const pod = `{containers: [{name: operator, image: tailscale/k8s-operator}]}`
	_, refusal := dryRun(t, nil,
		`{apiVersion: apps/v1, kind: Deployment, metadata: {name: edge, namespace: tailscale},
  spec: {replicas: 0, template: {metadata: {labels: {app: edge}}, spec: `+pod+`}}}`,
		`{apiVersion: v1, kind: Pod, metadata: {name: edge-x, namespace: tailscale, labels: {app: edge}}, spec: `+pod+`}`)
	expect(t, refusal, "still runs (Pod tailscale/edge-x)")
}

func TestOnlyTheGateOfAPodThatHasLoggedInIsOpened(t *testing.T) {
	const labels = `{tailscale.com/managed: "true", tailscale.com/parent-resource-type: proxygroup, tailscale.com/parent-resource: egress}`
	pod := func(name, uid, conditions string) string {
		return `{apiVersion: v1, kind: Pod, metadata: {name: ` + name + `, namespace: tailscale, uid: ` + uid + `, labels: ` + labels + `},
  spec: {readinessGates: [{conditionType: tailscale.com/egress-services}]}, status: {conditions: [` + conditions + `]}}`
	}
	// The Pod with the UID "new" has logged in as a.ts.net.
	state := func(name string) string {
		return `{apiVersion: v1, kind: Secret, metadata: {name: ` + name + `, namespace: tailscale, labels: ` + labels + `},
  data: {pod_uid: bmV3, device_fqdn: YS50cy5uZXQu}}`
	}
	output, _ := dryRun(t, nil, state("egress-0"), state("egress-1"), state("egress-2"), pod("egress-0", "new", ""),
		pod("egress-1", "newer", ""), pod("egress-2", "new", `{type: tailscale.com/egress-services, status: "True"}`))
	expect(t, output, "would open the readiness gate of Pod tailscale/egress-0", "!gate of Pod tailscale/egress-1",
		"!gate of Pod tailscale/egress-2", "would wait for Pod tailscale/egress-2 to be replaced")
}
