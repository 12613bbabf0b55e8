package render_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tailsyncer/tailsyncer/internal/cli/render"
	"github.com/tailsyncer/tailsyncer/internal/cli/render/input"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

const (
	group   = "{apiVersion: tailscale.com/v1alpha1, kind: ProxyGroup, metadata: {name: web}, spec: {type: ingress, replicas: 1}}"
	backend = "{apiVersion: v1, kind: Service, metadata: {name: app}, spec: {ports: [{port: 80}]}}"
	ingress = `{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: app, annotations: {tailscale.com/proxy-group: web}},
  spec: {ingressClassName: tailscale, tls: [{hosts: [app]}], defaultBackend: {service: {name: app, port: {number: 80}}}}}`
	egressGroup = "{apiVersion: tailscale.com/v1alpha1, kind: ProxyGroup, metadata: {name: out}, spec: {type: egress, replicas: 1}}"
	egress      = `{apiVersion: v1, kind: Service,
  metadata: {name: nas, annotations: {tailscale.com/proxy-group: out, tailscale.com/tailnet-ip: 100.64.0.9}},
  spec: {type: ExternalName, externalName: placeholder, ports: [{port: 445}]}}`
	balancer = `{apiVersion: v1, kind: Service, metadata: {name: db, annotations: {tailscale.com/proxy-group: web}},
  spec: {type: LoadBalancer, loadBalancerClass: tailscale, ports: [{port: 53}]}}`
	connector = "{apiVersion: tailscale.com/v1alpha1, kind: Connector, metadata: {name: exit}, spec: {exitNode: true}}"
)

func renderObjects(t testing.TB, objects input.Input, chosen settings.Settings) *render.Result {
	t.Helper()
	result, err := render.Render(t.Context(), objects, render.Options{Settings: chosen, Namespace: "default"})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func parse(t testing.TB, documents ...string) input.Input {
	t.Helper()
	objects, err := input.Parse("f", []byte(strings.Join(documents, "\n---\n")))
	if err != nil {
		t.Fatal(err)
	}
	return objects
}

func run(t testing.TB, documents ...string) *render.Result {
	t.Helper()
	return renderObjects(t, parse(t, documents...), settings.Default())
}

func output(t testing.TB, result *render.Result, format string) string {
	t.Helper()
	var out bytes.Buffer
	if err := result.Write(&out, format); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func edit(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }

func TestProblems(t *testing.T) {
	for name, test := range map[string]struct {
		documents []string
		want      string
	}{
		"unrelated kinds": {
			[]string{group, backend, ingress, "{apiVersion: apps/v1, kind: Deployment}", "{apiVersion: serving.knative.dev/v1, kind: Service}"}, "",
		},
		"no group": {[]string{backend, ingress}, "error Ingress default/app ProxyGroupNotFound"},
		"no backend": {
			[]string{group, ingress}, "error Ingress default/app InvalidIngressBackend; error Ingress default/app NoUsableRoute",
		},
		"bad tag": {
			[]string{group, backend, edit(ingress, "group: web", "group: web, tailscale.com/tags: k8s")},
			"error Ingress default/app InvalidIngressConfiguration",
		},
		"name taken": {
			[]string{group, backend, ingress, edit(ingress, "{name: app, a", "{name: late, a")}, "error Ingress default/late HostnameTaken",
		},
		"missing class":  {[]string{edit(group, "replicas", "proxyClass: gone, replicas")}, "error ProxyGroup web ProxyClassNotFound"},
		"misspelt field": {[]string{edit(group, "replicas", "replica")}, "error ProxyGroup web RefusedByAPIServer"},
		"unquoted true": {
			[]string{edit(backend, "name: app", "name: app, annotations: {tailscale.com/expose: true}")},
			"error Service default/app RefusedByAPIServer",
		},
		"no name":         {[]string{edit(backend, "name: app", "")}, "error Service default/ RefusedByAPIServer"},
		"old API version": {[]string{edit(ingress, "networking.k8s.io/v1", "extensions/v1beta1")}, "error Ingress app UnknownKind"},
		"misspelt kind":   {[]string{edit(group, "ProxyGroup", "ProxyGroups")}, "error ProxyGroups web UnknownKind"},
		"unrelated Secret": {
			[]string{group, "{apiVersion: v1, kind: Secret, metadata: {name: x, namespace: tailscale}, data: {a: encrypted!}}"}, "",
		},
		"needed name": {
			[]string{group, "{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: web, namespace: tailscale}}"},
			"error ProxyGroup web NameCollision",
		},
		"exit node": {[]string{connector}, ""},
		"relay":     {[]string{"{apiVersion: tailscale.com/v1alpha1, kind: PeerRelay, metadata: {name: relay}, spec: {}}"}, ""},
		"host bits": {
			[]string{"{apiVersion: tailscale.com/v1alpha1, kind: Connector, metadata: {name: lan}, " +
				"spec: {subnetRouter: {advertiseRoutes: [10.0.0.1/8]}}}"},
			"error Connector lan ConnectorInvalid",
		},
		"rule of a CRD": {
			[]string{edit(connector, "exitNode", "hostname: lan, replicas: 2, exitNode")}, "error Connector exit RefusedByAPIServer",
		},
		"warning on a class": {[]string{edit(group, "replicas", "proxyClass: quiet, replicas"),
			`{apiVersion: tailscale.com/v1alpha1, kind: ProxyClass,
  metadata: {name: quiet}, spec: {statefulSet: {pod: {tailscaleContainer: {env: [{name: TS_ENABLE_HEALTH_CHECK, value: "false"}]}}}}}`},
			"warning ProxyClass quiet CustomTSEnvVar"},
		"defined twice":   {[]string{backend, backend}, "warning Service default/app DuplicateObject"},
		"no annotation":   {[]string{backend, edit(ingress, "tailscale.com/proxy-group: web", "")}, ""},
		"another class":   {[]string{group, backend, edit(ingress, "Name: tailscale", "Name: nginx")}, "warning Ingress default/app Ignored"},
		"placeholder":     {[]string{egressGroup, egress}, ""},
		"chosen address":  {[]string{backend, edit(backend, "name: app", "name: other", "spec: {", "spec: {clusterIP: 10.96.1.1, ")}, ""},
		"ready endpoints": {[]string{group, balancer}, ""},
		"given endpoints": {[]string{group, balancer, `{apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, addressType: IPv4, endpoints: [],
  metadata: {name: db, labels: {kubernetes.io/service-name: db}}}`}, "warning Service default/db NoReadyEndpoints"},
		"nothing to forward": {
			[]string{group, edit(balancer, "group: web", "group: web, tailsyncer.dev/tcp-forward: 'true'", "53", "53, protocol: UDP")},
			"error Service default/db ProtocolNotForwarded",
		},
		"static endpoints": {[]string{edit(group, "replicas", "proxyClass: direct, replicas"),
			`{apiVersion: tailscale.com/v1alpha1, kind: ProxyClass,
  metadata: {name: direct}, spec: {staticEndpoints: {nodePort: {ports: [{port: 31000, endPort: 31009}], selector: {edge: "true"}}}}}`}, ""},
		"dump of a cluster": {[]string{group, backend, edit(ingress, "{name: app, a",
			"{name: app, uid: x, resourceVersion: '7', finalizers: [a.example/b], "+
				"ownerReferences: [{apiVersion: v1, kind: Service, name: gone, uid: y}], a")}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			result := run(t, test.documents...)
			var got []string
			for _, problem := range result.Problems {
				got = append(got, fmt.Sprint(problem.Severity, " ", problem.Object, " ", problem.Reason))
				if problem.Source == nil {
					t.Errorf("%v has no source", problem)
				}
			}
			if strings.Join(got, "; ") != test.want {
				t.Errorf("got %v, want %s", result.Problems, test.want)
			}
		})
	}
}

func TestOneBadObjectHidesNothingElse(t *testing.T) {
	result := run(t, edit(backend, "name: app", "name: Bad_Name"), group, backend, ingress)
	if result.Count(render.Error) != 1 || len(result.Tailnet.Services) != 1 || result.Names[0].Status != "Serving" {
		t.Errorf("got:\n%s", output(t, result, "text"))
	}
}

func TestWarningsOnEveryKindAreListedOnce(t *testing.T) {
	for kind, spec := range map[string]string{
		"ProxyGroup": "type: egress", "ProxyClass": "", "Connector": "exitNode: true", "PeerRelay": "", "Recorder": "enableUI: true",
		"DNSConfig": "nameserver: {}",
	} {
		result := run(t, fmt.Sprintf(`{apiVersion: tailscale.com/v1alpha1, kind: %s, spec: {%s},
  metadata: {name: a, annotations: {tailscale.com/funnel: "true"}}}`, kind, spec))
		if len(result.Problems) != 1 || result.Problems[0].Severity != render.Warning || result.Problems[0].Object != kind+" a" {
			t.Errorf("%s: got %v", kind, result.Problems)
		}
	}
}

func TestDNSRecords(t *testing.T) {
	const nameserver = "{apiVersion: tailscale.com/v1alpha1, kind: DNSConfig, metadata: {name: dns}, spec: {nameserver: {}}}"
	exposed := edit(balancer, "spec: {", "spec: {clusterIP: 10.96.0.53, ")
	want := []render.Record{{FQDN: "default-db.example.ts.net", Addresses: []string{"10.96.0.53"}, Owner: "Service default/db"}}
	if diff := cmp.Diff(want, run(t, group, exposed, nameserver).DNS); diff != "" {
		t.Error(diff)
	}
	if got := run(t, group, exposed).DNS; got != nil {
		t.Errorf("with no DNSConfig, got %v", got)
	}
}

func TestTheSameInputGivesTheSameBytes(t *testing.T) {
	documents := []string{group, backend, ingress, balancer, egressGroup, egress}
	if diff := cmp.Diff(output(t, run(t, documents...), "yaml"), output(t, run(t, documents...), "yaml")); diff != "" {
		t.Error(diff)
	}
}

func TestAnnotationsMayBeSpeltAsTheHooksAllow(t *testing.T) {
	exposed := edit(backend, "name: app", "name: app, annotations: {tailscale.com/expose: 'true'}")
	for _, test := range []struct{ manifest, from, clean, varied string }{
		{egress, "group: out", "group: out", "group: ' Out. '"},
		{ingress, "group: web", "group: ''", "group: ' '"},
		{exposed, "'true'", "'true'", "' True '"},
	} {
		report := func(spelling string) string {
			return output(t, run(t, egressGroup, edit(test.manifest, test.from, spelling)), "text")
		}
		if clean, varied := report(test.clean), report(test.varied); clean != varied {
			t.Errorf("%s gives\n%s\nand not\n%s", test.varied, varied, clean)
		}
	}
}

func TestBesideTheStockOperator(t *testing.T) {
	chosen := settings.Default()
	chosen.APIGroup, chosen.IngressClass = settings.OwnAPIGroup, "tailsyncer"
	objects := parse(t, edit(group, "tailscale.com", "tailsyncer.dev"), backend, edit(ingress, "Name: tailscale", "Name: tailsyncer"))
	if result := renderObjects(t, objects, chosen); len(result.Problems) != 0 || len(result.Tailnet.Services) != 1 {
		t.Errorf("got:\n%s", output(t, result, "text"))
	}
}

func TestNoSecretIsPrinted(t *testing.T) {
	const marker = "MARKERKEY"
	encoded := base64.StdEncoding.EncodeToString([]byte(marker))
	secret := `{apiVersion: v1, kind: Secret, data: {key: ` + encoded + `, broken: ` + marker + `}, stringData: {text: ` + marker + `},
  sops: ` + marker + `,
  metadata: {name: theirs, namespace: tailscale, annotations: {kubectl.kubernetes.io/last-applied-configuration: ` + marker + `}}}`
	// The Pod of the second group never starts, so its auth key stays in its config.
	result := run(t, group, backend, ingress, secret, edit(secret, "theirs", "Refused_Name"), edit(secret, "tailscale", "default"),
		edit(egressGroup, "replicas", "proxyClass: stuck, replicas"),
		`{apiVersion: tailscale.com/v1alpha1, kind: ProxyClass, metadata: {name: stuck},
  spec: {statefulSet: {pod: {tailscaleContainer: {env: [{name: TS_KUBE_SECRET, value: missing}]}}}}}`)

	values := 0
	for _, object := range result.Objects {
		if data, _ := object["data"].(map[string]any); object["kind"] == "Secret" {
			for key, value := range data {
				if values++; value != "[redacted]" {
					t.Errorf("%s is not redacted", key)
				}
			}
		}
	}
	if values == 0 || result.Count(render.Error) == 0 {
		t.Fatal("the test made no Secret data, or no error")
	}
	for _, format := range render.Formats {
		text := output(t, result, format)
		i := slices.IndexFunc([]string{marker, encoded, "tskey-", "privkey:", "PRIVATE KEY"},
			func(s string) bool { return strings.Contains(text, s) })
		if i >= 0 {
			t.Errorf("the %s output holds secret %d", format, i)
		}
	}
}

func TestManifestsCannotSteerTheTerminal(t *testing.T) {
	text := output(t, run(t, edit(backend, "name: app", `name: "a\e[2J\nb"`)), "text")
	if strings.Contains(text, "\x1b") || !strings.Contains(text, `Service default/a\x1b[2J\nb: RefusedByAPIServer`) {
		t.Errorf("got %q", text)
	}
}

func BenchmarkRender1000Ingresses(b *testing.B) {
	documents := []string{edit(group, "replicas: 1", "replicas: 2")}
	for i := range 1000 {
		name := fmt.Sprint("app", i)
		documents = append(documents, edit(backend, "app", name), edit(ingress, "app", name))
	}
	for b.Loop() {
		if result := run(b, documents...); len(result.Tailnet.Services) != 1000 || len(result.Problems) != 0 {
			b.Fatalf("%d services, %d problems", len(result.Tailnet.Services), len(result.Problems))
		}
	}
}

func TestAnInputPastTheAuthoritysLimitsGetsOneWarningForEach(t *testing.T) {
	for _, test := range []struct {
		grouped, dedicated int
		want               string
	}{
		{40, 10, ""},
		{60, 0, "CertificateLimit: the input needs 60 new certificates under example.ts.net, and Let's Encrypt allows 50 at once. " +
			"If none exists yet, 10 will wait, the last for up to 34 hours."},
		{0, 12, "AccountLimit: the input needs 12 new ACME accounts for this cluster"},
	} {
		documents := []string{group, backend}
		for i := range test.grouped + test.dedicated {
			named := edit(ingress, "{name: app, a", fmt.Sprintf("{name: app%d, a", i), "[app]", fmt.Sprintf("[app%d]", i))
			if i >= test.grouped {
				named = edit(named, "tailscale.com/proxy-group: web", "")
			}
			documents = append(documents, named)
		}
		var got []string
		for _, problem := range run(t, documents...).Problems {
			got = append(got, problem.Reason+": "+problem.Message)
		}
		if len(got) != min(len(test.want), 1) || !strings.HasPrefix(strings.Join(got, ""), test.want) {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}

func TestDedicatedProxiesAreListedWithWhatTheyCarry(t *testing.T) {
	chosen := settings.Default()
	chosen.Ungrouped = settings.UngroupedDedicated
	text := output(t, renderObjects(t, parse(t, backend,
		edit(ingress, "tailscale.com/proxy-group: web", `tailscale.com/funnel: "true"`),
		edit(balancer, "tailscale.com/proxy-group: web", ""),
		edit(egress, "tailscale.com/proxy-group: out, ", ""),
	), chosen), "text")

	for _, want := range []string{
		"app.example.ts.net Ingress default/app userspace tag:k8s ProxyCreated",
		"https://app.example.ts.net/ (also from the public internet) http://10.",
		"default-db.example.ts.net Service default/db privileged tag:k8s ProxyCreated",
		"default-db.example.ts.net, every port 10.",
		"default/nas 100.64.0.9 all - ts-nas-",
		"0 errors",
	} {
		if !strings.Contains(strings.Join(strings.Fields(text), " "), want) {
			t.Errorf("the output lacks %q:\n%s", want, text)
		}
	}
}
