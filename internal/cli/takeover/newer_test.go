package takeover

import "testing"

func TestARenamedStockOperatorIsFoundByItsOwnLabel(t *testing.T) {
	const pod = `{containers: [{name: operator, image: tailscale/k8s-operator}]}`
	_, refusal := dryRun(t, nil,
		`{apiVersion: apps/v1, kind: Deployment, metadata: {name: edge, namespace: tailscale},
  spec: {replicas: 0, template: {metadata: {labels: {app: edge}}, spec: `+pod+`}}}`,
		`{apiVersion: v1, kind: Pod, metadata: {name: edge-x, namespace: tailscale, labels: {app: edge}}, spec: `+pod+`}`)
	expect(t, refusal, "still runs (Pod tailscale/edge-x)")
}

func TestOnlyTheGateOfAPodThatHasLoggedInIsOpened(t *testing.T) {
	const labels = `{tailscale.com/managed: "true", tailscale.com/parent-resource-type: proxygroup, tailscale.com/parent-resource: egress}`
	pod := func(name, uid, conditions string) string {
		return `{apiVersion: v1, kind: Pod, metadata: {name: ` + name + `, namespace: tailscale, uid: ` + uid + `, labels: ` + labels + `},
  spec: {readinessGates: [{conditionType: tailscale.com/egress-services}]}, status: {conditions: [` + conditions + `]}}`
	}
	// The Pod with the UID "new" has logged in as a.ts.net.
	state := func(name string) string {
		return `{apiVersion: v1, kind: Secret, metadata: {name: ` + name + `, namespace: tailscale, labels: ` + labels + `},
  data: {pod_uid: bmV3, device_fqdn: YS50cy5uZXQu}}`
	}
	output, _ := dryRun(t, nil, state("egress-0"), state("egress-1"), state("egress-2"), pod("egress-0", "new", ""),
		pod("egress-1", "newer", ""), pod("egress-2", "new", `{type: tailscale.com/egress-services, status: "True"}`))
	expect(t, output, "would open the readiness gate of Pod tailscale/egress-0", "!gate of Pod tailscale/egress-1",
		"!gate of Pod tailscale/egress-2", "would wait for Pod tailscale/egress-2 to be replaced")
}
