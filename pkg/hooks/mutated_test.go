package hooks_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/tailsyncer/tailsyncer/internal/offline/apiserver"
)

// adjust is an admission policy that mirrors images, and puts a rule of its own in place of the one for Events.
func adjust(draft *apiserver.Object) {
	if kind := draft.Resource.Kind; kind != "StatefulSet" && kind != "Deployment" && kind != "Role" {
		return
	}
	draft.Body = runtime.DeepCopyJSON(draft.Body)
	containers, _ := draft.Field("spec", "template", "spec", "containers").([]any)
	for _, container := range containers {
		container.(apiserver.Fields)["image"] = "mirror.example/image:latest"
	}
	rules, _ := draft.Field("rules").([]any)
	for _, item := range rules {
		if rule := item.(apiserver.Fields); rule["resourceNames"] == nil && len(rule["verbs"].([]any)) > 1 {
			rule["verbs"] = []any{"create"}
		}
	}
}

func TestAChildThatAPolicyChangedIsNotRefused(t *testing.T) {
	t.Parallel()
	for _, sort := range []string{"ingress group", "API server group", "Recorder", "PeerRelay", "Connector", "DNSConfig",
		"dedicated Ingress"} {
		t.Run(sort, func(t *testing.T) {
			t.Parallel()
			c := namingCluster(t)
			c.Server().Mutate(adjust)
			parent := c.apply(parents[sort], seed)
			c.pass(2 * time.Minute)
			if report := c.report(parent); strings.Contains(report, "could not be") || strings.Contains(report, "not as a new one") {
				t.Errorf("it reports %s", report)
			}
			settled := c.Server().Revision()
			if c.pass(5 * time.Minute); c.Server().Revision() != settled {
				t.Error("the cluster is still being written to")
			}
		})
	}
}

func TestARefusedUpdateIsToldBesideAPolicyThatChangesChildren(t *testing.T) {
	t.Parallel()
	const group = stockKind + `ProxyGroup, spec: {type: ingress, replicas: %d}}`
	c := newCluster(t)
	c.Server().Mutate(adjust)
	parent := c.apply(group, seed, 1)
	c.pass(time.Minute)

	for _, denied := range []bool{true, false} {
		c.Server().Deny(apiserver.StatefulSets, denied)
		c.apply(group, seed, 2)
		c.pass(3 * time.Minute)
		told := slices.ContainsFunc(list[corev1.Event](c, "v1", "Event"), func(event *corev1.Event) bool {
			return strings.Contains(event.Message, "StatefulSet tailscale/zqz could not be updated")
		})
		if told != denied {
			t.Errorf("denied is %t, and an Event says so: %t; it reports %s", denied, told, c.report(parent))
		}
	}
}
