package admission_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	"sigs.k8s.io/yaml"

	"github.com/tailsyncer/tailsyncer/internal/admission"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

func post(config settings.Settings, body string) *httptest.ResponseRecorder {
	recorder := httptest.NewRecorder()
	admission.Handler(config).ServeHTTP(recorder, httptest.NewRequest(http.MethodPost, "/v1/admit/services", strings.NewReader(body)))
	return recorder
}

func TestPatches(t *testing.T) {
	const (
		grouped  = "metadata: {annotations: {tailscale.com/proxy-group: g, tailscale.com/tailnet-ip: a%s}}, "
		alone    = "metadata: {annotations: {tailscale.com/tailnet-ip: a, tailsyncer.dev/external-name: proxy%s}}, "
		noted    = ", tailsyncer.dev/external-name: proxy"
		external = "spec: {type: ExternalName, externalName: placeholder}"
		balancer = "spec: {type: LoadBalancer, loadBalancerClass: tailscale, ports: [{port: 80%s}]}"

		pointed = `[{"op":"add","path":"/spec/externalName","value":"proxy"}]`
		closed  = `[{"op":"add","path":"/spec/allocateLoadBalancerNodePorts","value":false}]`
	)
	f := fmt.Sprintf
	beside := func(s *settings.Settings) { s.APIGroup = settings.OwnAPIGroup }
	asDefault := func(s *settings.Settings) { s.DefaultLoadBalancer = true }
	for name, test := range map[string]struct {
		service, stored, want string
		set                   func(*settings.Settings)
	}{
		"before the hook has seen it": {service: f(grouped, "") + external},
		"afterwards":                  {service: f(grouped, noted) + external, want: pointed},
		"replaced": {
			service: f(grouped, "") + external, stored: f(grouped, noted) + "spec: {externalName: proxy}", want: pointed,
		},
		"a target that was not in use": {service: f(grouped, "") + external, stored: f(grouped, noted) + "spec: {externalName: other}"},
		"the wrong type for a group":   {service: f(grouped, noted) + "spec: {type: ClusterIP}"},
		"no group":                     {service: f(alone, "") + external, want: pointed},
		"no group, and exposed":        {service: f(alone, `, tailscale.com/expose: "true"`) + external},
		"no group, beside stock":       {service: f(alone, "") + external, set: beside},

		"load balancer":         {service: f(balancer, ""), want: closed},
		"it names a NodePort":   {service: f(balancer, ", nodePort: 30080")},
		"it has had NodePorts":  {service: f(balancer, ""), stored: f(balancer, ", nodePort: 30080")},
		"beside stock":          {service: f(balancer, ""), set: beside},
		"no class":              {service: "spec: {type: LoadBalancer}"},
		"no class is ours":      {service: "spec: {type: LoadBalancer}", set: asDefault, want: closed},
		"but not a PeerRelay's": {service: `metadata: {labels: {tailscale.com/managed: "true"}}, spec: {type: LoadBalancer}`, set: asDefault},
	} {
		t.Run(name, func(t *testing.T) {
			config := settings.Default()
			if test.set != nil {
				test.set(&config)
			}
			body, err := yaml.YAMLToJSON(fmt.Appendf(nil, "{kind: AdmissionReview, request: {uid: u, object: {%s}, oldObject: {%s}}}",
				test.service, test.stored))
			var review admissionv1.AdmissionReview
			if err != nil || json.Unmarshal(post(config, string(body)).Body.Bytes(), &review) != nil {
				t.Fatal("no review: ", err)
			}
			if got := review.Response; !got.Allowed || got.UID != "u" || review.Kind != "AdmissionReview" || string(got.Patch) != test.want {
				t.Errorf("got %+v with the patch %s, want the patch %s", review, got.Patch, test.want)
			}
		})
	}
}

func TestWhatIsNoReviewIsRefused(t *testing.T) {
	for body, want := range map[string]int{
		"": http.StatusBadRequest, "{}": http.StatusBadRequest, `{"request": {"uid": "u", "object": []}}`: http.StatusBadRequest,
		strings.Repeat(" ", 3<<20) + "{}": http.StatusRequestEntityTooLarge,
	} {
		if got := post(settings.Default(), body); got.Code != want {
			t.Errorf("%.50q: got %d %s, want %d", body, got.Code, got.Body, want)
		}
	}
}
