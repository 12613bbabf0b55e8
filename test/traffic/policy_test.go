//go:build traffic && linux

package traffic

import (
	"testing"

	"github.com/tailsyncer/tailsyncer/test/internal/world"
)

func TestPoliciesDecideWhetherAnIngressIsServed(t *testing.T) {
	t.Parallel()
	const groupPolicy = `
apiVersion: tailscale.com/v1alpha1
kind: ProxyGroupPolicy
metadata: {namespace: %s, name: rules}
spec: {%s}
`
	const exposurePolicy = `
apiVersion: tailsyncer.dev/v1alpha1
kind: ExposurePolicy
metadata: {name: %s}
spec: {namespaces: [%[1]s], %s}
`
	for namespace, rules := range map[string]struct{ policy, denying, allowing string }{
		"policy-group":    {groupPolicy, "ingress: [other]", "ingress: [ingress]"},
		"policy-hostname": {exposurePolicy, `hostnames: ["team-*"]`, `hostnames: ["{namespace}"]`},
		"policy-tag":      {exposurePolicy, `tags: ["tag:team"]`, `tags: ["tag:k8s"]`},
	} {
		t.Run(namespace, func(t *testing.T) {
			useSharedIngress(t, namespace)
			w.Apply(t, rules.policy, namespace, rules.denying)
			w.Ingress(t, namespace, sharedIngress, `tailsyncer.dev/http-only: "true"`).AwaitStatus(t, "PolicyDenied")
			world.Must(t, world.Unreachable(t.Context(), w.FromTailnet, w.FQDN(namespace)+":80"))

			w.Apply(t, rules.policy, namespace, rules.allowing)
			w.AwaitEcho(t, w.FromTailnet, "http://"+w.FQDN(namespace), "app")

			w.Apply(t, rules.policy, namespace, rules.denying)
			world.Eventually(t, "the name is withdrawn", func() error {
				return world.Unreachable(t.Context(), w.FromTailnet, w.FQDN(namespace)+":80")
			})
		})
	}
}

func TestPolicyDecidesWhatEgressReaches(t *testing.T) {
	useSharedEgress(t, "policy-egress")
	w.TailnetHost(t, "permitted")
	w.TailnetHost(t, "forbidden")
	w.Apply(t, `
apiVersion: tailsyncer.dev/v1alpha1
kind: ExposurePolicy
metadata: {name: policy-egress}
spec: {namespaces: [policy-egress], egressTargets: [%s]}
`, w.FQDN("permitted"))

	w.Egress(t, "policy-egress", "permitted", sharedEgress, "tailscale.com/tailnet-fqdn: "+w.FQDN("permitted"))
	w.Egress(t, "policy-egress", "forbidden", sharedEgress, "tailscale.com/tailnet-fqdn: "+w.FQDN("forbidden")).AwaitStatus(t, "PolicyDenied")
	w.AwaitEcho(t, fromCluster, "http://"+world.ClusterName("policy-egress", "permitted"), "permitted")
	world.Must(t, world.Unreachable(t.Context(), fromCluster, world.ClusterName("policy-egress", "forbidden")+":80"))
}
