package doctor_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/tailsyncer/tailsyncer/internal/api/names"
	"github.com/tailsyncer/tailsyncer/internal/cli/doctor"
	"github.com/tailsyncer/tailsyncer/internal/cli/kube"
	"github.com/tailsyncer/tailsyncer/internal/cli/status"
	"github.com/tailsyncer/tailsyncer/internal/offline/embedded"
	"github.com/tailsyncer/tailsyncer/internal/offline/engine"
	"github.com/tailsyncer/tailsyncer/internal/tailnet"
)

const (
	ingressClass = `{apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: tailscale},
  spec: {controller: tailscale.com/ts-ingress}}`
	edge      = `{apiVersion: tailscale.com/v1alpha1, kind: ProxyGroup, metadata: {name: edge}, spec: {type: ingress, replicas: 1}}`
	out       = `{apiVersion: tailscale.com/v1alpha1, kind: ProxyGroup, metadata: {name: out}, spec: {type: egress, replicas: 1}}`
	connector = `{apiVersion: tailscale.com/v1alpha1, kind: Connector, metadata: {name: lan}, spec: {exitNode: true}}`
	recorder  = `{apiVersion: tailscale.com/v1alpha1, kind: Recorder, metadata: {name: tape}, spec: {enableUI: true}}`
	dns       = `{apiVersion: tailscale.com/v1alpha1, kind: DNSConfig, metadata: {name: dns}, spec: {nameserver: {}}}`
	backend   = `{apiVersion: v1, kind: Service, metadata: {name: backend, namespace: default},
  spec: {ports: [{name: a, port: 80}, {name: b, port: 81}]}}`
	web = `{apiVersion: networking.k8s.io/v1, kind: Ingress,
  metadata: {name: web, namespace: default, annotations: {tailscale.com/proxy-group: edge}},
  spec: {ingressClassName: tailscale, tls: [{hosts: [web]}], defaultBackend: {service: {name: backend, port: {number: 80}}}}}`
	solo = `{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: solo, namespace: default},
  spec: {ingressClassName: tailscale, tls: [{hosts: [solo]}], defaultBackend: {service: {name: backend, port: {number: 80}}}}}`
)

var remote = `{apiVersion: v1, kind: Service,
  metadata: {name: remote, namespace: default,
    annotations: {tailscale.com/proxy-group: out, tailscale.com/tailnet-fqdn: db.example.ts.net}},
  spec: {type: ExternalName, ports: [{port: 5432}],
    externalName: ` + names.EgressService("default", "remote") + `.tailscale.svc.cluster.local}}`

// running is a cluster in memory, with the production hooks.
type running struct {
	*testing.T
	*engine.Engine
}

func newRunning(t *testing.T, options engine.Options, manifests ...string) running {
	t.Helper()
	started, err := engine.New(options)
	c := running{t, started}
	c.ok(err)
	c.apply(append([]string{ingressClass, backend}, manifests...)...)
	return c
}

func (c running) ok(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c running) apply(manifests ...string) {
	c.Helper()
	for _, manifest := range manifests {
		object := &unstructured.Unstructured{}
		c.ok(yaml.Unmarshal([]byte(manifest), object))
		resource, _ := meta.UnsafeGuessKindToResource(object.GroupVersionKind())
		_, err := c.Client().Resource(resource).Namespace(object.GetNamespace()).
			Apply(c.Context(), object.GetName(), object, metav1.ApplyOptions{FieldManager: "test", Force: true})
		c.ok(err)
	}
	c.ok(c.Advance(c.Context(), 15*time.Second))
}

// findings returns what some checks have to say that is not OK.
func (c running) findings(options doctor.Options, checks ...string) (faults []doctor.Finding) {
	options.Namespace, options.Now, options.Credentials = "tailsyncer", c.Clock().Now(), tailnet.OAuth("id", "secret")
	options.Connect = func(string, tailnet.Credentials) (tailnet.API, error) { return c.Tailnet().Client(), nil }
	return slices.DeleteFunc(doctor.Examine(c.Context(), c.Client(), options), func(finding doctor.Finding) bool {
		return finding.Level == status.OK || !slices.Contains(checks, finding.Check)
	})
}

func (c running) tree(argument string) *status.Node {
	c.Helper()
	query, err := status.ParseQuery(argument)
	c.ok(err)
	query.Namespace = "default"
	trees, err := status.Explain(c.Context(), c.Client(), query, c.Clock().Now())
	c.ok(err)
	return trees[0]
}

// editUnseenBy changes an object while Metacontroller's cache of a later link stands still.
func editUnseenBy(apiVersion, resource, manifest, from, to string) func(running) {
	return func(c running) {
		c.Metacontroller().Lag(c.Context(), c.Server().ResourceNamed(apiVersion, resource))
		c.apply(strings.Replace(manifest, from, to, 1))
	}
}

func editUnanswered(manifest, from, to string) func(running) {
	return func(c running) {
		c.Stop()
		c.apply(strings.Replace(manifest, from, to, 1))
	}
}

// losePods leaves every status as it was.
func losePods(c running) {
	c.Stop()
	c.Sim().HoldPods(true)
	pods, err := kube.List[metav1.PartialObjectMetadata](c.Context(), c.Client(), kube.Pods, "tailscale", "")
	c.ok(err)
	for _, pod := range pods {
		c.ok(c.Client().Resource(kube.Pods).Namespace(pod.Namespace).Delete(c.Context(), pod.Name, metav1.DeleteOptions{}))
	}
	c.apply()
}

// loseDevices lets a drift check pass, and keeps the Pods from being replaced.
func loseDevices(c running) {
	pods, err := kube.List[metav1.PartialObjectMetadata](c.Context(), c.Client(), kube.Pods, "tailscale", "")
	c.ok(err)
	for _, pod := range pods {
		c.Sim().Freeze(pod.Name)
	}
	for _, device := range c.Tailnet().Devices() {
		c.Tailnet().DeleteDevice(device.NodeID)
	}
	c.ok(c.Advance(c.Context(), 11*time.Minute))
}

var aboutObjects = []string{"Custom resources", "Names", "Tailscale Services", "Devices"}

func TestNeitherCommandPassesABrokenLink(t *testing.T) {
	const own = "tailsyncer.dev/v1alpha1"
	grouped, egress := []string{edge, web}, []string{out, remote}
	for name, test := range map[string]struct {
		manifests []string
		breaks    func(running)
		// want is the kind and reason of the node that `syncer status` marks.
		about, want string
	}{
		"an Ingress's spec": {grouped, editUnanswered(web, "number: 80", "number: 81"), "ingress/web", "Ingress NotAnswered"},
		"its annotations": {
			grouped, editUnanswered(web, "annotations: {", "annotations: {tailscale.com/tags: 'tag:a', "), "ingress/web", "Ingress NotAnswered",
		},
		"its backend": {
			grouped,
			func(c running) {
				c.Stop()
				c.ok(c.Client().Resource(kube.Services).Namespace("default").Delete(c.Context(), "backend", metav1.DeleteOptions{}))
			},
			"ingress/web", "Ingress NotAnswered",
		},
		"a Service's spec": {egress, editUnanswered(remote, "5432", "5433"), "service/remote", "Service NotAnswered"},
		"a name's claim":   {grouped, editUnseenBy(own, "exposures", web, "number: 80", "number: 81"), "ingress/web", "Claim NotAnswered"},
		"a route's claim":  {egress, editUnseenBy(own, "exposures", remote, "5432", "5433"), "service/remote", "Claim NotAnswered"},
		"a device's claim": {
			[]string{solo}, editUnseenBy(own, "exposures", solo, "number: 80", "number: 81"), "ingress/solo", "Claim NotAnswered",
		},
		"a group's list": {grouped, editUnseenBy(own, "namelists", web, "number: 80", "number: 81"), "ingress/web", "Replica NotAnswered"},
		"an Answer": {
			grouped,
			func(c running) {
				editUnseenBy(own, "answers", web, "number: 80", "number: 81")(c)
				c.ok(c.Advance(c.Context(), 2*time.Minute))
			},
			"ingress/web", "Ingress ClaimNotAnswered",
		},
		"a VIPService": {
			grouped, editUnseenBy(own, "vipservices", web, "number: 80", "number: 81"), "ingress/web", "Tailscale Service NotAnswered",
		},
		"a DedicatedProxy": {
			[]string{solo}, editUnseenBy(own, "dedicatedproxies", solo, "number: 80", "number: 81"), "ingress/solo", "DedicatedProxy NotAnswered",
		},
		"a replica's config": {
			grouped,
			func(c running) {
				c.Sim().Freeze("edge-0")
				c.apply(strings.Replace(web, "number: 80", "number: 81", 1))
			},
			"ingress/web", "Replica NotAnswered",
		},
		"a group's spec": {grouped, editUnanswered(edge, "spec: {", "spec: {tags: ['tag:a'], "), "ingress/web", "ProxyGroup NotAnswered"},
		"a Connector's spec": {
			[]string{connector}, editUnanswered(connector, "spec: {", "spec: {hostname: new, "), "cn/lan", "Connector NotAnswered",
		},

		"a group's Pod":           {grouped, losePods, "ingress/web", "Replica PodNotRunning"},
		"a dedicated proxy's Pod": {[]string{solo}, losePods, "ingress/solo", "Replica PodNotRunning"},
		"a Connector's Pod":       {[]string{connector}, losePods, "connector/lan", "Replica PodNotRunning"},
		"a Recorder's Pod":        {[]string{recorder}, losePods, "recorder/tape", "Replica PodNotRunning"},
		"the nameserver's Pod":    {[]string{dns}, losePods, "dnsconfig/dns", "Replica PodNotRunning"},

		"a group's device":           {[]string{edge}, loseDevices, "proxygroup/edge", "Replica DeviceInvalid"},
		"a dedicated proxy's device": {[]string{solo}, loseDevices, "ingress/solo", "Replica DeviceInvalid"},
		"a Connector's device":       {[]string{connector}, loseDevices, "connector/lan", "Replica DeviceInvalid"},
	} {
		t.Run(name, func(t *testing.T) {
			c := newRunning(t, engine.Options{}, test.manifests...)
			tree, faults := c.tree(test.about), c.findings(doctor.Options{}, aboutObjects...)
			if strings.ContainsAny(tree.String(), "✗?!") || len(faults) > 0 {
				t.Fatalf("with nothing broken, doctor says %v, and status:\n%s", faults, tree)
			}

			test.breaks(c)
			tree = c.tree(test.about)
			if first := tree.Find(status.Problem); first == nil || first.Kind+" "+first.Reason != test.want {
				t.Errorf("want %s marked in:\n%s", test.want, tree)
			}
			for node := range tree.All() {
				isUp := func(child *status.Node) bool { return child.State == status.OK || child.Reason == "NotAnswered" }
				if len(node.Children) > 0 && node.Children[0].Kind == status.KindReplica && node.State == status.OK &&
					!slices.ContainsFunc(node.Children, isUp) {
					t.Errorf("%s has no replica that is up, and a tick:\n%s", node.Kind, tree)
				}
			}
			c.wantProblem(test.want[strings.LastIndex(test.want, " ")+1:])
		})
	}
}

func (c running) wantProblem(text string) {
	c.Helper()
	faults := c.findings(doctor.Options{}, aboutObjects...)
	if !slices.ContainsFunc(faults, func(f doctor.Finding) bool { return f.Level == status.Problem && strings.Contains(f.Message, text) }) {
		c.Errorf("want a problem with %q among %v", text, faults)
	}
}

func TestDoctorDoesNotWaitForADriftCheck(t *testing.T) {
	c := newRunning(t, engine.Options{}, edge, web, solo)
	c.Tailnet().DeleteService("svc:web")
	for _, device := range c.Tailnet().Devices() {
		if c.Tailnet().ExpireDevice(device.NodeID); device.Hostname == "solo" {
			c.Tailnet().DeleteDevice(device.NodeID)
		}
	}
	for _, want := range []string{"no longer has svc:web", "ProxyGroup edge: DeviceInvalid", "device solo ("} {
		c.wantProblem(want)
	}
}

func TestDoctorFailsForOneObjectsTroubleOnlyIfNothingWorks(t *testing.T) {
	c := newRunning(t, engine.Options{}, edge)
	c.Tailnet().Inject(embedded.Always(embedded.Down))
	c.apply(web)
	c.wantProblem("none of the 1 Ingresses and Services works")

	c = newRunning(t, engine.Options{}, solo, web)
	faults := c.findings(doctor.Options{}, aboutObjects...)
	if len(faults) != 1 || faults[0].Level != status.Warning ||
		!strings.Contains(faults[0].Message, "Ingress default/web: Claim web: ProxyGroupNotFound") {
		t.Errorf("findings: %v", faults)
	}
}
