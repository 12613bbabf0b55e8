package doctor_test

import (
	"strings"
	"testing"

	"github.com/tailsyncer/tailsyncer/internal/cli/doctor"
)

func TestThePolicyIsForTheInstalledTagsAndForNamesThatWait(t *testing.T) {
	client := newCluster(t, strings.Replace(shipped(t), "- serve\n", "- serve\n            - --proxy-tags=tag:edge\n", 1)+`
---
{apiVersion: tailsyncer.dev/v1alpha1, kind: VIPService, metadata: {name: wiki},
  spec: {phase: Bound, proxyGroup: proxies, offer: {hostname: wiki, tags: [tag:wiki], web: {https: true}}}}`)
	policy, err := doctor.TailnetPolicy(t.Context(), client, "tailsyncer")
	for _, want := range []string{`"tag:edge": ["tag:k8s-operator"]`, `"tag:wiki": ["tag:edge"]`, `"dst": ["svc:wiki"], "ip": ["tcp:443"]`} {
		if err != nil || !strings.Contains(policy, want) {
			t.Errorf("got %v, and a policy without %s:\n%s", err, want, policy)
		}
	}
	for _, action := range client.Actions() {
		if action.GetResource().Resource == "secrets" {
			t.Errorf("it did this to a Secret: %s", action.GetVerb())
		}
	}
	if _, err := doctor.TailnetPolicy(t.Context(), client, "elsewhere"); err == nil || !strings.Contains(err.Error(), "with -n") {
		t.Errorf("in the wrong namespace, got %v", err)
	}
}
