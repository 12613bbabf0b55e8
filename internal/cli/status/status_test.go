package status_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/yaml"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/cli/status"
	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/offline/engine"
	"github.com/tailsyncer/tailsyncer/internal/settings"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

const (
	class = `{apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: tailscale},
  spec: {controller: tailscale.com/ts-ingress}}`
	group   = `{apiVersion: tailscale.com/v1alpha1, kind: ProxyGroup, metadata: {name: proxies}, spec: {type: ingress}}`
	backend = `{apiVersion: v1, kind: Service, metadata: {name: backend, namespace: default}, spec: {ports: [{port: 80}]}}`
	web     = `{apiVersion: networking.k8s.io/v1, kind: Ingress,
  metadata: {name: web, namespace: default, annotations: {tailscale.com/proxy-group: proxies}},
  spec: {ingressClassName: tailscale, tls: [{hosts: [shop]}], defaultBackend: {service: {name: backend, port: {number: 80}}}}}`
	balancer = `{apiVersion: v1, kind: Service, metadata: {name: db, namespace: default, annotations: {tailscale.com/proxy-group: proxies}},
  spec: {type: LoadBalancer, loadBalancerClass: tailscale, allocateLoadBalancerNodePorts: false, ports: [{port: 5432}]}}`
	remote = `{apiVersion: v1, kind: Service,
  metadata: {name: remote, namespace: default,
    annotations: {tailscale.com/proxy-group: proxies, tailscale.com/tailnet-fqdn: db.example.ts.net}},
  spec: {type: ExternalName, externalName: placeholder, ports: [{port: 5432}]}}`
)

type cluster struct {
	*testing.T
	*engine.Engine
}

func newCluster(t *testing.T) cluster {
	t.Helper()
	running, err := engine.New(engine.Options{NoWebhook: true})
	if err != nil {
		t.Fatal(err)
	}
	c := cluster{t, running}
	c.apply(class, backend)
	return c
}

// apply lets enough time pass for mere progress to show on an object.
func (c cluster) apply(manifests ...string) {
	c.Helper()
	for _, manifest := range manifests {
		object := &unstructured.Unstructured{}
		if err := yaml.Unmarshal([]byte(manifest), object); err != nil {
			c.Fatal(err)
		}
		resource, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
		options := metav1.ApplyOptions{FieldManager: "test", Force: true}
		_, err := c.Client().Resource(resource).Namespace(object.GetNamespace()).Apply(c.Context(), object.GetName(), object, options)
		if err != nil {
			c.Fatal(err)
		}
	}
	if err := c.Advance(c.Context(), 15*time.Second); err != nil {
		c.Fatal(err)
	}
}

func (c cluster) explain(client dynamic.Interface, argument string) *status.Node {
	c.Helper()
	query, err := status.ParseQuery(argument)
	if err != nil {
		c.Fatal(err)
	}
	query.Namespace = "default"
	trees, err := status.Explain(c.Context(), client, query, c.Clock().Now())
	if err != nil {
		c.Fatal(err)
	}
	return trees[0]
}

// tenant may read only what the view role grants in its own namespace.
type tenant struct{ dynamic.Interface }

type tenantResource struct {
	dynamic.NamespaceableResourceInterface
	name schema.GroupResource
}

type forbidden struct {
	dynamic.ResourceInterface
	name schema.GroupResource
}

func (t tenant) Resource(resource schema.GroupVersionResource) dynamic.NamespaceableResourceInterface {
	return tenantResource{t.Interface.Resource(resource), resource.GroupResource()}
}

func (r tenantResource) Namespace(namespace string) dynamic.ResourceInterface {
	if namespace == "default" && r.name.Resource != "secrets" {
		return r.NamespaceableResourceInterface.Namespace(namespace)
	}
	return forbidden{name: r.name}
}

func (f forbidden) Get(context.Context, string, metav1.GetOptions, ...string) (*unstructured.Unstructured, error) {
	return nil, apierrors.NewForbidden(f.name, "", errors.New("RBAC"))
}

func (f forbidden) List(context.Context, metav1.ListOptions) (*unstructured.UnstructuredList, error) {
	return nil, apierrors.NewForbidden(f.name, "", errors.New("RBAC"))
}

func TestTheTreeOfANameThatWaitsForItsCertificate(t *testing.T) {
	c := newCluster(t)
	c.Sim().HoldCertificates(true)
	c.apply(group, web)
	service, _ := c.Tailnet().Service("svc:shop")

	want := `✓ Ingress default/web
└─ ✓ Claim shop: bound
   ├─ ✓ Tailscale Service svc:shop: ` + strings.Join(service.Addrs, ", ") + `
   ├─ ✗ Certificate shop.example.ts.net: WaitingForCertificate: replica proxies-0 has not issued it
   │    → Start here. Allow it a few minutes. Read why in ` + "`kubectl logs -n tailscale proxies-0`" + `.` +
		` [who can help if it lasts: a cluster administrator]
   └─ ✓ ProxyGroup proxies: type ingress, 2 of 2 replicas logged in
      ├─ ✗ Replica proxies-0: WaitingForProxies: logged in, but not advertising shop
      └─ ✗ Replica proxies-1: WaitingForProxies: logged in, but not advertising shop
`
	if diff := cmp.Diff(want, c.explain(c.Client(), "ingress/web").String()); diff != "" {
		t.Error(diff)
	}
}

func TestTheGroupMayBeSpeltAsTheHooksAllow(t *testing.T) {
	explain := func(spelling string) string {
		c := newCluster(t)
		c.apply(group, strings.Replace(web, "proxy-group: proxies", "proxy-group: "+spelling, 1))
		return c.explain(c.Client(), "ingress/web").String()
	}
	if diff := cmp.Diff(explain("proxies"), explain(`" Proxies. "`)); diff != "" {
		t.Error(diff)
	}
}

func TestTheFirstThingThatIsWrong(t *testing.T) {
	egressGroup := strings.Replace(group, "ingress", "egress", 1)
	pointedRemote := strings.Replace(remote, "placeholder", names.EgressService("default", "remote")+".tailscale.svc.cluster.local", 1)
	for name, test := range map[string]struct {
		arrange func(cluster)
		about   string
		// want is the marked node's kind and reason.
		want string
		// adminOnly says that a tenant can't see it.
		adminOnly bool
	}{
		"nothing":     {func(c cluster) { c.apply(group, web) }, "ingress/web", "", false},
		"no group":    {func(c cluster) { c.apply(web) }, "ingress/web", "Claim ProxyGroupNotFound", false},
		"wrong type":  {func(c cluster) { c.apply(egressGroup, web) }, "ingress/web", "Claim ProxyGroupWrongType", false},
		"not exposed": {func(cluster) {}, "svc/backend", "Service NotExposed", false},
		"not running": {func(c cluster) { c.Stop(); c.apply(group, web) }, "ingress/web", "Ingress NotSeen", false},
		"silent Shard": {
			func(c cluster) {
				c.apply(group)
				c.Metacontroller().Lag(c.Context(), c.Server().ResourceNamed("tailsyncer.dev/v1alpha1", "shards"))
				c.apply(web)
			},
			"ingress/web", "Claim Pending", true,
		},
		"other class": {
			func(c cluster) { c.apply(group, strings.Replace(web, "ClassName: tailscale", "ClassName: nginx", 1)) }, "ingress/web",
			"Ingress NoClaim", false,
		},
		"bad tags": {
			func(c cluster) {
				c.apply(group, strings.Replace(web, "annotations: {", "annotations: {tailscale.com/tags: nonsense, ", 1))
			},
			"ingress/web", "Ingress InvalidIngressConfiguration", false,
		},
		"name taken": {
			func(c cluster) { c.apply(group, strings.Replace(web, "name: web", "name: first", 1)); c.apply(web) },
			"ingress/web", "Claim HostnameTaken", false,
		},
		"hand-made Tailscale Service": {
			func(c cluster) { c.Tailnet().PutService(tailnet.Service{Name: "svc:shop"}); c.apply(group, web) },
			"ingress/web", "Tailscale Service InvalidTailscaleService", false,
		},
		"API down": {
			func(c cluster) { c.apply(group); c.Tailnet().Inject(embedded.Always(embedded.Down)); c.apply(web) },
			"ingress/web", "Tailscale Service TailscaleAPIUnavailable", false,
		},
		"no certificate": {
			func(c cluster) { c.Sim().HoldCertificates(true); c.apply(group, web) },
			"ingress/web", "Certificate WaitingForCertificate", false,
		},
		"certificate expired": {
			func(c cluster) { c.apply(group, web); c.Clock().Skip(5 * 365 * 24 * time.Hour) },
			"ingress/web", "Certificate CertificateExpired", true,
		},
		"one replica stuck": {
			func(c cluster) { c.apply(group); c.Sim().Freeze("proxies-1"); c.apply(web) },
			"ingress/web", "Replica WaitingForProxies", true,
		},
		"no endpoints":   {func(c cluster) { c.apply(group, balancer) }, "service/db", "Tailscale Service NoReadyEndpoints", false},
		"egress pointer": {func(c cluster) { c.apply(egressGroup, remote) }, "service/remote", "Service ExternalNameMismatch", false},
		"egress target": {
			func(c cluster) {
				c.Sim().SetResolvable("db.example.ts.net", false)
				c.apply(egressGroup, pointedRemote)
			},
			"service/remote", "Egress route TargetUnresolved", false,
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCluster(t)
			test.arrange(c)
			if tree := c.explain(c.Client(), test.about); marked(t, tree) != test.want {
				t.Errorf("want %q marked in:\n%s", test.want, tree)
			}
			want := test.want
			if test.adminOnly {
				want = ""
			}
			if tree := c.explain(tenant{c.Client()}, test.about); marked(t, tree) != want {
				t.Errorf("want %q marked for a tenant in:\n%s", want, tree)
			}
		})
	}
}

func marked(t *testing.T, tree *status.Node) string {
	t.Helper()
	var marks []string
	for node := range tree.All() {
		if node.First {
			marks = append(marks, node.Kind+" "+node.Reason)
		}
		if node.First != (node.Advice != "") || strings.ContainsAny(node.Advice, "{}") {
			t.Errorf("%s %s has advice %q", node.Kind, node.Name, node.Advice)
		}
	}
	return strings.Join(marks, " and ")
}

func TestAGroupPointsAtItsReplica(t *testing.T) {
	c := newCluster(t)
	c.Sim().HoldPods(true)
	c.apply(group)
	if tree := c.explain(c.Client(), "proxygroup/proxies"); marked(t, tree) != "Replica PodNotRunning" {
		t.Errorf("the pending Pod is not marked in:\n%s", tree)
	}
}

func TestACustomResourceIsExplainedByItsSummary(t *testing.T) {
	const class = `{apiVersion: tailscale.com/v1alpha1, kind: ProxyClass, metadata: {name: small},
  spec: {statefulSet: {annotations: {KEY: x}}}}`
	for key, want := range map[string]string{"web": "", `"not a key"`: "ProxyClass ProxyClassInvalid"} {
		c := newCluster(t)
		c.apply(strings.Replace(class, "KEY", key, 1))
		if tree := c.explain(c.Client(), "proxyclasses/small"); marked(t, tree) != want || tree.Name != "small" {
			t.Errorf("want %q marked in:\n%s", want, tree)
		}
	}
}

func TestWithNoArgumentItShowsWhatNamesAGroup(t *testing.T) {
	c := newCluster(t)
	c.apply(group, web, balancer)
	trees, err := status.Explain(t.Context(), c.Client(), status.Query{}, c.Clock().Now())
	var shown []string
	for _, tree := range trees {
		shown = append(shown, tree.Name)
	}
	if err != nil || !slices.Equal(shown, []string{"default/web", "default/db"}) {
		t.Errorf("shown: %v, error: %v", shown, err)
	}
}

func TestParseQuery(t *testing.T) {
	for _, argument := range []string{"ingress/web", " ING/Web\n", "ingress.networking.k8s.io/web"} {
		if query, err := status.ParseQuery(argument); err != nil || query != (status.Query{Kind: "Ingress", Name: "web"}) {
			t.Errorf("%q gives %+v, %v", argument, query, err)
		}
	}
	for argument, want := range map[string]string{"web": "kind/name", "ingress/": "kind/name", "ingress/shop/web": "-n",
		"pod/web": "the kinds are"} {
		if _, err := status.ParseQuery(argument); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, not an error about %q", argument, err, want)
		}
	}
}

func TestAMessageCannotSteerTheTerminal(t *testing.T) {
	node := &status.Node{Kind: "Ingress", Name: "web", State: status.Problem, Message: "a\x1b[2J\rb"}
	if text := node.String(); strings.ContainsAny(text, "\x1b\r") {
		t.Errorf("%q has control characters", text)
	}
}

func TestTheTreeTellsWhatTheObjectIsTold(t *testing.T) {
	egressGroup := strings.Replace(group, "ingress", "egress", 1)
	for name, test := range map[string]struct {
		manifests         []string
		about, mark, text string
	}{
		"a targetPort": {
			[]string{group, strings.Replace(web, "number: 80", "number: 8080", 1)},
			"ingress/web", "Ingress InvalidIngressBackend", "NoUsableRoute",
		},
		"an ignored field": {
			[]string{group, strings.Replace(web, "[shop]", "[shop], secretName: shop-tls", 1)},
			"ingress/web", "Ingress FieldIgnored", "secretName",
		},
		"a subnet's host": {
			[]string{egressGroup, strings.Replace(remote, "fqdn: db.example.ts.net", "ip: 192.168.50.9", 1)},
			"service/remote", "Egress route RoutesNotAccepted", "acceptRoutes",
		},
		"one family": {
			[]string{group, balancer, `{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, addressType: IPv4,
  endpoints: [{addresses: [10.244.0.9]}],
  metadata: {name: db, namespace: default, labels: {kubernetes.io/service-name: db}}}`},
			"service/db", "", "carries nothing",
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCluster(t)
			c.apply(test.manifests...)
			if tree := c.explain(c.Client(), test.about); marked(t, tree) != test.mark || !strings.Contains(tree.String(), test.text) {
				t.Errorf("want %q marked, and %q, in:\n%s", test.mark, test.text, tree)
			}
		})
	}
}

func TestAnObjectThatNamesNoGroupIsExplainedInEveryMode(t *testing.T) {
	for mode, want := range map[string]struct{ admin, tenant string }{
		settings.UngroupedIgnore:    {"✗ Ingress default/web: NotServed", "NotServed"},
		settings.UngroupedDedicated: {"✓ DedicatedProxy ts-web-ca747290e7: shop.example.ts.net (100.", "ready, says the Ingress's status"},
		settings.UngroupedGroup:     {"✓ ProxyGroup proxies: type ingress", "served, says the Ingress's status"},
	} {
		t.Run(mode, func(t *testing.T) {
			c, chosen := newCluster(t), settings.Default()
			chosen.Ungrouped = mode
			if err := c.Reconfigure(chosen); err != nil {
				t.Fatal(err)
			}
			c.apply(group, strings.Replace(web, "tailscale.com/proxy-group: proxies", "", 1))

			trees, err := status.Explain(t.Context(), c.Client(), status.Query{}, c.Clock().Now())
			if err != nil || len(trees) != 1 {
				t.Fatalf("got %d trees and the error %v, want one tree", len(trees), err)
			}
			if got := trees[0].String(); !strings.Contains(got, want.admin) {
				t.Errorf("want %q in:\n%s", want.admin, got)
			}
			if got := c.explain(tenant{c.Client()}, "ingress/web").String(); !strings.Contains(got, want.tenant) {
				t.Errorf("want %q for a tenant in:\n%s", want.tenant, got)
			}
		})
	}
}
