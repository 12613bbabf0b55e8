package ignored

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"sigs.k8s.io/yaml"

	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
	"github.com/tailsyncer/tailsyncer/internal/api/v1alpha1"
)

// A newer Kubernetes, or a new field of ours, fails this until someone has decided what becomes of it.
func TestEveryFieldIsInTheTableOnce(t *testing.T) {
	for spec, listed := range map[reflect.Type][]string{
		reflect.TypeFor[networkingv1.IngressSpec](): ingressFields.paths(),
		reflect.TypeFor[corev1.ServiceSpec]():       serviceFields.paths(),
		reflect.TypeFor[tailscale.ProxyGroupSpec](): groupFields.paths(),
		reflect.TypeFor[tailscale.ProxyClassSpec](): classFields.paths(),
		reflect.TypeFor[tailscale.ConnectorSpec]():  connectorFields.paths(),
		reflect.TypeFor[tailscale.DNSConfigSpec]():  dnsConfigFields.paths(),
		reflect.TypeFor[tailscale.RecorderSpec]():   recorderFields.paths(),
		reflect.TypeFor[tailscale.PeerRelaySpec]():  relayFields.paths(),
	} {
		slices.Sort(listed)
		if diff := cmp.Diff(slices.Sorted(slices.Values(leaves(spec, "", listed))), listed); diff != "" {
			t.Errorf("%s (-in the type +in the table):\n%s", spec, diff)
		}
	}
}

func (f fields[T]) paths() []string {
	paths := slices.Concat(f.honoured, f.harmless, f.refused)
	for _, field := range f.warned {
		paths = append(paths, field.path)
	}
	return paths
}

// leaves returns the JSON paths under a type, and stops at a Kubernetes type that is listed whole.
func leaves(of reflect.Type, path string, listed []string) []string {
	for of.Kind() == reflect.Pointer || of.Kind() == reflect.Slice {
		of = of.Elem()
	}
	foreign := strings.HasPrefix(of.PkgPath(), "k8s.io/")
	switch {
	case (foreign || of == reflect.TypeFor[tailscale.Probe]()) && slices.Contains(listed, path+".*"):
		return []string{path + ".*"}
	case of.Kind() != reflect.Struct || of.Implements(reflect.TypeFor[json.Marshaler]()) || slices.Contains(listed, path) && foreign:
		return []string{path}
	}
	var found []string
	for field := range of.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		found = append(found, leaves(field.Type, strings.Trim(path+"."+name, "."), listed)...)
	}
	return found
}

func parse[T any](t *testing.T, text string) *T {
	t.Helper()
	object := new(T)
	if err := yaml.UnmarshalStrict([]byte(text), object); err != nil {
		t.Fatal(err)
	}
	return object
}

func TestEachWarnedFieldWarns(t *testing.T) {
	const demanding = `spec: {loadBalancerSourceRanges: [100.64.1.0/24], loadBalancerIP: 100.100.1.1, externalTrafficPolicy: Local,
  internalTrafficPolicy: Local, sessionAffinity: ClientIP, ports: [{port: 80, targetPort: 8080}]}`
	const defaulted = `spec: {externalTrafficPolicy: Cluster, internalTrafficPolicy: Cluster, sessionAffinity: None,
		ports: [{port: 80, targetPort: 80}]}`
	const claims = `{resources: {claims: [{name: gpu}]}}`
	for name, test := range map[string]struct {
		got  []*v1alpha1.Problem
		want string
	}{
		"plain tls": {InIngress(parse[networkingv1.Ingress](t, `spec: {tls: [{hosts: [a]}]}`)), ""},
		"our balancer": {
			InExposed(parse[corev1.Service](t, demanding), true),
			"loadBalancerIP externalTrafficPolicy internalTrafficPolicy sessionAffinity",
		},
		"another's": {InExposed(parse[corev1.Service](t, demanding), false), "internalTrafficPolicy sessionAffinity"},
		"defaults":  {slices.Concat(InExposed(parse[corev1.Service](t, defaulted), true), InEgress(parse[corev1.Service](t, defaulted))), ""},
		"egress":    {InEgress(parse[corev1.Service](t, `spec: {ports: [{port: 80, targetPort: 8080}]}`)), "ports.targetPort"},
		"stray": {
			InGroup(parse[tailscale.ProxyGroup](t, `spec: {type: ingress, kubeAPIServer: {mode: auth, hostname: a}}`)),
			"kubeAPIServer.mode kubeAPIServer.hostname",
		},
		"API server": {InGroup(parse[tailscale.ProxyGroup](t, `spec: {type: kube-apiserver, kubeAPIServer: {mode: auth}}`)), ""},
		"init probes": {
			InClass(parse[tailscale.ProxyClass](t, `spec: {statefulSet: {pod: {tailscaleInitContainer: {livenessProbe: {}, readinessProbe: {}}}}}`)),
			"statefulSet.pod.tailscaleInitContainer.livenessProbe statefulSet.pod.tailscaleInitContainer.readinessProbe",
		},
		"claims": {
			InClass(parse[tailscale.ProxyClass](t,
				`spec: {statefulSet: {pod: {tailscaleContainer: `+claims+`, tailscaleInitContainer: `+claims+`}}}`)),
			"statefulSet.pod.tailscaleContainer.resources.claims statefulSet.pod.tailscaleInitContainer.resources.claims",
		},
	} {
		var paths []string
		for _, problem := range test.got {
			paths = append(paths, strings.TrimPrefix(strings.Fields(problem.Message)[0], "spec."))
		}
		if got := strings.Join(paths, " "); got != test.want {
			t.Errorf("%s: warned of %q, want %q", name, got, test.want)
		}
	}
}
