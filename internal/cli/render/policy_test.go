package render_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/tailscale/hujson"

	"github.com/tailsyncer/tailsyncer/internal/cli/render/input"
	"github.com/tailsyncer/tailsyncer/internal/settings"
)

func TestThePolicyOfTheExamples(t *testing.T) {
	objects, err := input.Read([]string{root + "examples"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	policy := output(t, renderObjects(t, objects, settings.Default()), "policy")
	if _, err := hujson.Parse([]byte(policy)); err != nil {
		t.Error(err)
	}
	if diff := cmp.Diff(read(t, "testdata/examples.hujson"), policy); diff != "" {
		t.Errorf("testdata/examples.hujson (-) differs from the output (+):\n%s", diff)
	}
}

func TestWhatIsRefusedNeedsNothingOfThePolicy(t *testing.T) {
	const annotation = "tailscale.com/proxy-group: web"
	public := edit(ingress, annotation, `tailscale.com/funnel: "true"`)
	denial := "{apiVersion: tailsyncer.dev/v1alpha1, kind: ExposurePolicy, metadata: {name: closed}, spec: {namespaces: ['*'], funnel: []}}"
	for name, test := range map[string]struct {
		documents []string
		want      bool
	}{
		"asked for":           {[]string{backend, public}, true},
		"asked of a group":    {[]string{group, backend, edit(ingress, annotation, annotation+`, tailscale.com/funnel: "true"`)}, false},
		"denied by a policy":  {[]string{backend, public, denial}, false},
		"not spelled exactly": {[]string{backend, edit(public, `"true"`, `"yes"`)}, false},
	} {
		result := run(t, test.documents...)
		if policy := output(t, result, "policy"); strings.Contains(policy, `"funnel"`) != test.want {
			t.Errorf("Funnel is %s, with the problems %v:\n%s", name, result.Problems, policy)
		}
	}
}

// A group cannot log in until the policy has its tags, so the policy must not wait for that.
func TestANameIsInThePolicyBeforeItsGroupHasLoggedIn(t *testing.T) {
	tagged := edit(ingress, "proxy-group: web", "proxy-group: web, tailscale.com/tags: 'tag:app'")
	policy := output(t, run(t, edit(group, "replicas: 1", "replicas: 0"), backend, tagged), "policy")
	for _, want := range []string{`"tag:app": ["tag:k8s-operator"], // Ingress default/app`, `"tag:app": ["tag:k8s"]`, `"dst": ["svc:app"]`} {
		if !strings.Contains(policy, want) {
			t.Errorf("the policy lacks %s:\n%s", want, policy)
		}
	}
}
