//go:build traffic && linux

package traffic

import "testing"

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
			apply(t, rules.policy, namespace, rules.denying)
			ingress(t, namespace, sharedIngress, `tailsyncer.dev/http-only: "true"`).awaitStatus(t, "PolicyDenied")
			must(t, unreachable(t.Context(), fromTailnet, fqdn(namespace)+":80"))

			apply(t, rules.policy, namespace, rules.allowing)
			awaitEcho(t, fromTailnet, "http://"+fqdn(namespace), "app")

			apply(t, rules.policy, namespace, rules.denying)
			eventually(t, "the name is withdrawn", func() error { return unreachable(t.Context(), fromTailnet, fqdn(namespace)+":80") })
		})
	}
}

func TestPolicyDecidesWhatEgressReaches(t *testing.T) {
	useSharedEgress(t, "policy-egress")
	tailnetHost(t, "permitted")
	tailnetHost(t, "forbidden")
	apply(t, `
apiVersion: tailsyncer.dev/v1alpha1
kind: ExposurePolicy
metadata: {name: policy-egress}
spec: {namespaces: [policy-egress], egressTargets: [%s]}
`, fqdn("permitted"))

	egress(t, "policy-egress", "permitted", sharedEgress, "tailscale.com/tailnet-fqdn: "+fqdn("permitted"))
	egress(t, "policy-egress", "forbidden", sharedEgress, "tailscale.com/tailnet-fqdn: "+fqdn("forbidden")).awaitStatus(t, "PolicyDenied")
	awaitEcho(t, fromCluster, "http://"+clusterName("policy-egress", "permitted"), "permitted")
	must(t, unreachable(t.Context(), fromCluster, clusterName("policy-egress", "forbidden")+":80"))
}
