package proxyclass

import (
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/tailsyncer/tailsyncer/internal/api/tailscale"
)

func parseClass(t *testing.T, spec string) *tailscale.ProxyClass {
	t.Helper()
	var class tailscale.ProxyClass
	if err := yaml.UnmarshalStrict([]byte(spec), &class.Spec); err != nil {
		t.Fatal(err)
	}
	return &class
}

func TestValidateNamesTheField(t *testing.T) {
	pod := func(text string) string { return "statefulSet: {pod: {" + text + "}}" }
	for spec, want := range map[string]string{
		`{}`: "",
		pod(`tailscaleContainer: {image: "host:5000/a/b:v1@sha256:` + strings.Repeat("0", 64) + `"}`): "",
		`statefulSet: {labels: {"a b": c}}`:                                         "spec.statefulSet.labels",
		`metrics: {enable: true, serviceMonitor: {enable: true, labels: {"/": c}}}`: "spec.metrics.serviceMonitor.labels",
		pod(`annotations: {"a b": c}`):                                              "spec.statefulSet.pod.annotations",
		pod(`nodeSelector: {a: "b c"}`):                                             "spec.statefulSet.pod.nodeSelector",
		pod(`dnsPolicy: None`):                                                      "spec.statefulSet.pod.dnsConfig.nameservers",
		pod(`tailscaleInitContainer: {image: UPPER}`):                               "spec.statefulSet.pod.tailscaleInitContainer.image",
		pod(`tailscaleInitContainer: {debug: {}}`):                                  "spec.statefulSet.pod.tailscaleInitContainer.debug",
		pod(`tailscaleContainer: {resources: {requests: {cpu: 2}, limits: {cpu: 1}}}`): "spec.statefulSet.pod.tailscaleContainer." +
			"resources.requests[cpu]",
		`staticEndpoints: {nodePort: {ports: [{port: 0}]}}`:                           "spec.staticEndpoints.nodePort.ports[0]",
		`staticEndpoints: {nodePort: {ports: [{port: 1}, {port: 70000}]}}`:            "spec.staticEndpoints.nodePort.ports[1]",
		`staticEndpoints: {nodePort: {ports: [{port: 30001, endPort: 30000}]}}`:       "spec.staticEndpoints.nodePort.ports[0]",
		`staticEndpoints: {nodePort: {ports: [{port: 30000}], selector: {"a b": c}}}`: "spec.staticEndpoints.nodePort.selector",
	} {
		faults := strings.Join(validate(parseClass(t, spec), nil), "; ")
		if got, _, _ := strings.Cut(faults, ":"); got != want {
			t.Errorf("%s: got %q, want a fault in %q", spec, faults, want)
		}
	}
}

func TestABadSelectorIsNotSentToMetacontroller(t *testing.T) {
	class := parseClass(t, `staticEndpoints: {nodePort: {ports: [{port: 30000}], selector: {"a b": c}}}`)
	if rules := (controller{}).customize(class); rules != nil {
		t.Errorf("got %v", rules)
	}
}

func TestWarningsQuoteNoValue(t *testing.T) {
	class := parseClass(t, `statefulSet: {pod: {tailscaleContainer: {env: [{name: TS_AUTHKEY, value: hunter2}]}}}`)
	found := warnings(class.Spec)
	if len(found) != 1 || !strings.Contains(found[0].Message, "TS_AUTHKEY") || strings.Contains(found[0].Message, "hunter2") {
		t.Errorf("got %v", found)
	}
}
