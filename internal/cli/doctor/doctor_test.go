package doctor_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic/fake"
	clienttesting "k8s.io/client-go/testing"
	"sigs.k8s.io/yaml"

	"github.com/tailsyncer/tailsyncer/internal/api/kinds"
	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
	"github.com/tailsyncer/tailsyncer/internal/cli/doctor"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/cli/status"
	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
	"github.com/tailsyncer/tailsyncer/pkg/vipsvc"
)

var now = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// sound is, with the shipped manifests, a cluster that has no fault.
const sound = `
{apiVersion: apps/v1, kind: StatefulSet, status: {readyReplicas: 3},
  metadata: {name: metacontroller, namespace: metacontroller, labels: {app.kubernetes.io/name: metacontroller}},
  spec: {replicas: 3, template: {spec: {affinity: {podAntiAffinity: {}},
    containers: [{name: metacontroller, image: "registry:5000/metacontroller:v4.17.2-distroless@sha256:00",
    args: [--apply-strategy=server-side-apply, -client-go-qps, "200", --client-go-burst=400, --workers=20, --leader-election,
    --zap-log-level=error]}]}}}}
---
{apiVersion: v1, kind: Secret, metadata: {name: tailsyncer-hook, namespace: tailsyncer}, data: {token: dA==, ca.crt: Yw==}}
---
{apiVersion: v1, kind: Secret, metadata: {name: operator-oauth, namespace: tailsyncer}, data: {client_id: aWQK, client_secret: c2VjcmV0}}
---
{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: tailsyncer}}
---
{apiVersion: tailsyncer.dev/v1alpha1, kind: Binder, metadata: {name: tailsyncer}, status: {operatorID: us}}
---
{apiVersion: tailsyncer.dev/v1alpha1, kind: VIPService, metadata: {name: shop}}
---
{apiVersion: tailscale.com/v1alpha1, kind: ProxyGroup, metadata: {name: proxies}, spec: {type: ingress, replicas: 0},
  status: {conditions: [{type: Ready, status: "True"}], identities: [{deviceID: known, replica: 0, hostname: proxies-0}]}}
---
{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: standalone, namespace: shop, finalizers: [tailscale.com/finalizer]}}
---
{apiVersion: v1, kind: Service, metadata: {name: db, namespace: shop, finalizers: []}}
---
{apiVersion: tailsyncer.dev/v1alpha1, kind: Exposure,
  metadata: {name: cache-1, namespace: shop, ownerReferences: [{kind: Service, name: cache, uid: c, controller: true}]}}
`

const stockOperator = `
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: operator, namespace: tailscale},
  spec: {template: {spec: {containers: [{name: operator, image: mirror/op, env: [{name: OPERATOR_INITIAL_TAGS, value: "tag:op"}]}]}}}}`

const orderedGroup = `
---
{apiVersion: apps/v1, kind: StatefulSet, spec: {replicas: 2, podManagementPolicy: OrderedReady},
  metadata: {name: proxies, namespace: tailscale, labels: {controller-uid: u, tailscale.com/parent-resource-type: proxygroup}}}`

func shipped(t *testing.T) string {
	t.Helper()
	var documents [][]byte
	for _, pattern := range []string{"manifests/crds/*.yaml", "compositecontrollers/*.yaml", "manifests/kept/ingressclass.yaml",
		"manifests/syncer/deployment.yaml"} {
		paths, _ := filepath.Glob("../../../" + pattern)
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			documents = append(documents, text)
		}
	}
	for i := range names.ShardCount {
		documents = slices.Insert(documents, 0, fmt.Appendf(nil,
			"{apiVersion: tailsyncer.dev/v1alpha1, kind: Shard, metadata: {name: '%s'}, status: {tally: '{}'}}", names.Shard(i)))
	}
	return string(bytes.Join(documents, []byte("\n---\n"))) + "\nstatus: {readyReplicas: 2}\n---\n" + sound
}

func newCluster(t *testing.T, manifest string) *fake.FakeDynamicClient {
	t.Helper()
	var objects []runtime.Object
	for document := range strings.SplitSeq("\n"+manifest, "\n---\n") {
		if object := new(unstructured.Unstructured); strings.Contains(document, "kind:") {
			if err := yaml.Unmarshal([]byte(document), object); err != nil {
				t.Fatal(err)
			}
			objects = append(objects, object)
		}
	}
	listKinds := map[schema.GroupVersionResource]string{}
	for _, resource := range []schema.GroupVersionResource{
		kube.Deployments, kube.StatefulSets, kube.Pods, kube.Secrets, kube.ConfigMaps, kube.Services, kube.Ingresses, kube.IngressClasses,
		v1alpha1.VIPServices, v1alpha1.Exposures, v1alpha1.DedicatedProxies,
		tailscale.ProxyGroups("tailscale.com"), tailscale.ProxyClasses("tailscale.com"), tailscale.ProxyGroups("tailsyncer.dev"),
	} {
		listKinds[resource] = "List"
	}
	for _, kind := range kinds.All() {
		listKinds[kind.StockResource()] = "List"
	}
	client := fake.NewSimpleDynamicClientWithCustomListKinds(runtime.NewScheme(), listKinds, objects...)
	// The fake would serve our own ProxyGroups too, as only an installation beside the stock operator does.
	client.PrependReactor("list", "proxygroups", func(action clienttesting.Action) (bool, runtime.Object, error) {
		return action.GetResource().Group == "tailsyncer.dev", nil, apierrors.NewNotFound(action.GetResource().GroupResource(), "")
	})
	return client
}

func ownedBy(name string, operatorIDs ...string) tailnet.Service {
	owners := `{"ownerRefs":[{"operatorID":"` + strings.Join(operatorIDs, `"},{"operatorID":"`) + `"}]}`
	return tailnet.Service{Name: name, Annotations: map[string]string{vipsvc.OwnerAnnotation: owners}}
}

func newTailnet() *embedded.Tailnet {
	network := embedded.New(embedded.Options{ClientID: "id", ClientSecret: "secret"})
	network.PutService(ownedBy("svc:shop", "us"))
	network.PutService(ownedBy("svc:theirs", "them"))
	network.PutService(tailnet.Service{Name: "svc:hand-made"})
	network.AddDevice(tailnet.Device{NodeID: "known", Hostname: "proxies-0", Tags: []string{"tag:k8s"}})
	network.AddDevice(tailnet.Device{Hostname: "laptop-2"})
	network.AddDevice(tailnet.Device{Hostname: "elsewhere-0", Tags: []string{"tag:k8s"}, ConnectedToControl: true})
	return network
}

// examine returns what is not OK, and checks that nothing was changed.
func examine(t *testing.T, client *fake.FakeDynamicClient, network *embedded.Tailnet) (faults []string) {
	t.Helper()
	connect := func(_ string, credentials tailnet.Credentials) (tailnet.API, error) {
		options := network.ClientOptions()
		options.Credentials = credentials
		return tailnet.NewClient(options)
	}
	for _, finding := range doctor.Examine(t.Context(), client, doctor.Options{Namespace: "tailsyncer", Connect: connect, Now: now}) {
		if finding.Level != status.OK {
			faults = append(faults, finding.String())
		}
		if (finding.Level == status.Problem || finding.Level == status.Warning) && finding.Advice == "" {
			t.Errorf("no advice for %s", finding)
		}
	}
	wrote := slices.ContainsFunc(client.Actions(),
		func(action clienttesting.Action) bool { return action.GetVerb() != "get" && action.GetVerb() != "list" })
	if wrote || network.Writes() > 0 {
		t.Error("the doctor wrote to the cluster or the tailnet")
	}
	return faults
}

func TestTheMarkerIsMissedInEveryMode(t *testing.T) {
	manifest := strings.Replace(shipped(t), "name: tailsyncer-marker\n", "name: other\n", 1)
	for _, mode := range []string{"ignore", "dedicated"} {
		faults := examine(t, newCluster(t, strings.Replace(manifest, "- serve\n", "- serve\n            - --ungrouped="+mode+"\n", 1)),
			newTailnet())
		if !strings.Contains(strings.Join(faults, "\n"), "tailsyncer-marker is not installed") {
			t.Errorf("%s: %q", mode, faults)
		}
	}
}

func TestFaultsInTheCluster(t *testing.T) {
	manifest := shipped(t)
	if faults := examine(t, newCluster(t, manifest), newTailnet()); len(faults) > 0 {
		t.Fatalf("a sound cluster has faults: %q", faults)
	}
	for _, test := range []struct{ from, to, want string }{
		{"v4.17.2-", "v4.9.30-", "✗ Metacontroller: version 4.9.30 is too old"},
		{"name: db, namespace: shop,", "name: cache, namespace: shop, uid: c,", "✗ Claims: Service shop/cache is no longer ours to serve"},
		{"name: db, namespace: shop,", "name: cache, namespace: shop, uid: c, annotations: {tailscale.com/proxy-group: proxies},",
			"✗ Claims: Service shop/cache is no longer ours to serve"},
		{"{name: '07'}", "{name: other}", "✗ Shards: 1 of 32 are missing, so nothing decides on their hostnames: 07"},
		{"{name: '07'}", "{name: '07', generation: 2}", "✗ Shards: 1 of 32 have not answered what the Binder last told them: 07"},
		{"{name: '07'}, status: {tally: '{}'}", "{name: '07'}", "✗ Shards: 1 of 32 have not answered"},
		{"name: tailsyncer-shard\n", "name: other\n", "✗ Controllers: CompositeController tailsyncer-shard is not installed"},
		{"name: answers.tailsyncer.dev", "name: other", "✗ CRDs: answers.tailsyncer.dev is not installed"},
		{"v4.17.2-distroless", "latest", "! Metacontroller: image"},
		{"--apply-strategy=server-side-apply,", "", "✗ Metacontroller: its default apply would copy auth keys into annotations, " +
			"so no key is minted and no new name or replica is accepted\n  → Start it with --apply-strategy=server-side-apply."},
		{"kind: Deployment\nmetadata:\n", "kind: Deployment\nmetadata:\n  generation: 2\n",
			"✗ Syncer: Deployment tailsyncer/tailsyncer has changed since"},
		{`-client-go-qps, "200",`, "", "! Metacontroller: --client-go-qps is 5"},
		{"--zap-log-level=error", "--zap-log-level=5", "✗ Metacontroller: --zap-log-level=5 writes the contents of Secrets"},
		{"--leader-election,", "", "✗ Metacontroller: StatefulSet metacontroller/metacontroller has 3 replicas that all act"},
		{"spec: {replicas: 3,", "spec: {replicas: 1,", "! Metacontroller: StatefulSet metacontroller/metacontroller has one replica"},
		{"affinity: {podAntiAffinity: {}},", "", "! Metacontroller: nothing keeps the replicas"},
		{"name: metacontroller}}", "name: other}}", "✗ Metacontroller: no StatefulSet or Deployment"},
		{"readyReplicas: 2", "readyReplicas: 0", "✗ Syncer: Deployment tailsyncer/tailsyncer has no ready replica"},
		{"name: exposures.tailsyncer.dev", "name: other", "✗ CRDs: exposures.tailsyncer.dev is not installed"},
		{" identities:\n", " other:\n", "✗ CRDs: connectors.tailscale.com drops the field .status.identities"},
		{"name: tailsyncer-service\n", "name: other\n", "✗ Controllers: DecoratorController tailsyncer-service is not installed"},
		{"kind: MutatingWebhookConfiguration,", "kind: Other,",
			"✗ Admission webhook: MutatingWebhookConfiguration tailsyncer has not been made"},
		{"- --admission-listen=:10250", "", "! Admission webhook: it is off"},
		{"resource: poddisruptionbudgets", "resource: other",
			"✗ Controllers: CompositeController tailsyncer-connector does not list poddisruptionbudgets"},
		{"token: dA==, ", "", "✗ Controllers: Secret tailsyncer/tailsyncer-hook is missing, or lacks token"},
		{"operatorID: us}", `operatorID: us, conditions: [{type: TailscaleAPIReady, status: "False", reason: TailscaleCredentialsRejected}]}`,
			"✗ Binder: TailscaleCredentialsRejected"},
		{"metadata: {name: shop}}", "metadata: {name: shop}, status: {duplicates: [copy]}}",
			"✗ Co-owners: the cluster whose kube-system has the UID copy"},
		{"status: {operatorID: us}", "status: {}", "✗ Binder: it has no current status"},
		{`status: "True"}]`, `status: "False", reason: ProxyGroupInvalid, message: why}]`,
			"! Custom resources: ProxyGroup proxies: ProxyGroupInvalid: why\n  → Correct ProxyGroup proxies"},
		{"controller: tailscale.com/ts-ingress", "controller: nginx", "✗ IngressClass: tailscale belongs to nginx"},
		{"finalizers: []}}", "finalizers: []}, spec: {type: LoadBalancer, loadBalancerClass: tailscale}}",
			"! Objects with no group: Service shop/db names no ProxyGroup, and nothing serves it"},
		{"finalizers: []", "finalizers: [tailscale.com/service-pg-finalizer]",
			"✗ Stock operator: its finalizers would block the deletion of Service shop/db\n"},
		{"finalizers: []}}", "finalizers: []}}" + stockOperator, "✗ Stock operator: it runs (Deployment tailscale/operator)"},
		{"{name: proxies}", "{name: proxies, annotations: {tailsyncer.dev/taking-over: x}}",
			"✗ Stock operator: ProxyGroup proxies is halfway taken over"},
		{"finalizers: []}}", "finalizers: []}}" + orderedGroup, "! StatefulSets: tailscale/proxies is OrderedReady"},
		{"c2VjcmV0", "d3Jvbmc=", "✗ Credentials: "},
		{"name: operator-oauth,", "name: other,", "✗ Credentials: Secret tailsyncer/operator-oauth is missing"},
		{"kind: VIPService, metadata: {name: shop}", "kind: VIPService, metadata: {name: other}",
			"! Tailscale Services: svc:shop has this cluster as an owner, but no VIPService"},
		{"deviceID: known", "deviceID: other", "! Devices: proxies-0.example.ts.net (known) has the name and tags of ProxyGroup proxies"},
	} {
		if !strings.Contains(manifest, test.from) {
			t.Fatalf("the manifests have no %q", test.from)
		}
		faults := examine(t, newCluster(t, strings.Replace(manifest, test.from, test.to, 1)), newTailnet())
		if !slices.ContainsFunc(faults, func(fault string) bool { return strings.HasPrefix(fault, test.want) }) {
			t.Errorf("want %q among %q", test.want, faults)
		}
	}
}

func TestWhatAnUpgradeLeftIsReportedWithItsCommand(t *testing.T) {
	controller := func(name, hook string) string {
		return "\n---\n{apiVersion: metacontroller.k8s.io/v1alpha1, kind: DecoratorController, metadata: {name: tailsyncer-" + name +
			"}, spec: {hooks: {" + hook + ": {}}}}"
	}
	const finalizer = "metacontroller.io/decoratorcontroller-tailsyncer-ungroupedservice"
	manifest := strings.Replace(shipped(t), "finalizers: []", "finalizers: ["+finalizer+"]", 1) +
		controller("ungroupedingress", "sync") + controller("ungroupedservice", "finalize") + controller("unwatched", "sync")
	commands := func(manifest string) (found []string) {
		for _, fault := range examine(t, newCluster(t, manifest), newTailnet()) {
			if strings.HasPrefix(fault, "✗ Retired controllers") {
				found = append(found, strings.Split(fault, "`")[1])
			}
		}
		return found
	}
	want := []string{
		"kubectl delete decoratorcontroller tailsyncer-ungroupedservice",
		"kubectl delete decoratorcontroller tailsyncer-unwatched",
		`kubectl -n shop patch service db -p '{"metadata":{"$deleteFromPrimitiveList/finalizers":["` + finalizer + `"]}}'`,
	}
	if got := commands(manifest); !slices.Equal(got, want) {
		t.Errorf("the commands are %q", got)
	}
	if got := commands(strings.Replace(manifest, "name: tailsyncer-shard\n", "name: other\n", 1)); len(got) > 0 {
		t.Errorf("before the upgrade, the commands are %q", got)
	}
}

func TestLeftoversInTheTailnet(t *testing.T) {
	network := newTailnet()
	network.PutService(ownedBy("svc:shared", "them", "us"))
	network.AddDevice(tailnet.Device{NodeID: "stray", Hostname: "deleted-group-1", Tags: []string{"tag:k8s"}})
	faults := examine(t, newCluster(t, shipped(t)), network)
	if len(faults) != 2 || !strings.Contains(faults[0], "svc:shared") || !strings.Contains(faults[0], "Other clusters serve it") ||
		!strings.Contains(faults[1], "(stray) is offline") {
		t.Errorf("faults: %q", faults)
	}
}

func TestWhatCannotBeReadIsNotCalledSound(t *testing.T) {
	client := newCluster(t, shipped(t))
	client.PrependReactor("list", "vipservices", func(clienttesting.Action) (bool, runtime.Object, error) {
		return true, nil, apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("RBAC"))
	})
	if faults := examine(t, client, newTailnet()); len(faults) != 3 || !strings.HasPrefix(faults[0], "? Certificates: not checked") ||
		!strings.HasPrefix(faults[1], "? Co-owners: not checked") || !strings.HasPrefix(faults[2], "? Tailscale Services: not checked") {
		t.Errorf("faults: %q", faults)
	}
}

func TestNoForbiddenKindIsTakenForAbsent(t *testing.T) {
	for resource, want := range map[string]string{
		"connectors": "? Custom resources", "ingresses": "? Names", "binders": "? Binder", "secrets": "? Controllers",
		"customresourcedefinitions": "? CRDs", "deployments": "? Syncer",
	} {
		client := newCluster(t, shipped(t))
		client.PrependReactor("*", resource, func(clienttesting.Action) (bool, runtime.Object, error) {
			return true, nil, apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("RBAC"))
		})
		if faults := strings.Join(examine(t, client, newTailnet()), "\n"); !strings.Contains(faults, want) || strings.Contains(faults, "✗") {
			t.Errorf("without %s, want %q and no problem among:\n%s", resource, want, faults)
		}
	}
}

func TestCoOwnersAreListed(t *testing.T) {
	client := newCluster(t, strings.Replace(shipped(t), "metadata: {name: shop}}", "metadata: {name: shop}, status: {coOwners: [east]}}", 1))
	findings := doctor.Examine(t.Context(), client,
		doctor.Options{Namespace: "tailsyncer", Connect: func(string, tailnet.Credentials) (tailnet.API, error) {
			return newTailnet().Client(), nil
		}})
	if !slices.ContainsFunc(findings, func(finding doctor.Finding) bool {
		return strings.Contains(finding.String(), "operator east also owns shop") && strings.Contains(finding.Advice, "--lost-clusters=east")
	}) {
		t.Errorf("findings: %v", findings)
	}
}

func TestTheAuthoritysLimitIsToldBeforeAndWhenItIsMet(t *testing.T) {
	for _, test := range []struct {
		issued, waiting int
		want            string
	}{
		{39, 0, ""},
		{45, 0, "allows 50 new certificates under example.ts.net in a week; 45 were ordered and 0 are wanted, which leaves room for 5 more now"},
		{50, 3, "50 were ordered and 3 are wanted, so 3 must wait, the last until about 2030-01-01T10:04:48Z"},
	} {
		manifest := shipped(t)
		for i := range test.issued + test.waiting {
			status := "certificate: {issuedAt: %s}"
			if i >= test.issued {
				status = "certificateWantedSince: %s"
			}
			manifest += fmt.Sprintf("\n---\n{apiVersion: tailsyncer.dev/v1alpha1, kind: VIPService, metadata: {name: n%d}, "+
				"spec: {fqdn: n%[1]d.example.ts.net}, status: {"+status+"}}", i, now.Format(time.RFC3339))
		}
		var got string
		for _, fault := range examine(t, newCluster(t, manifest), newTailnet()) {
			if strings.HasPrefix(fault, "! Certificates") {
				got += fault
			}
		}
		if !strings.Contains(got, test.want) || (got == "") != (test.want == "") {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}
