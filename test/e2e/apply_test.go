//go:build e2e

package e2e

import (
	"testing"

	"github.com/tailsyncer/tailsyncer/test/internal/cluster"
	"github.com/tailsyncer/tailsyncer/test/internal/scenario"
)

const underDefaultApply = `
- group ingress --replicas=1
- group egress --replicas=1
- service db
- expect ready proxygroup service/db
- delete proxygroup/egress --cascade=orphan
- expect gone proxygroup/egress
# This replica has a key that it has yet to spend.
- hold pods
- apply: {kind: Connector, metadata: {name: exit}, spec: {exitNode: true}}
- expect pod --namespace=tailscale: !len 3
- settle
- expect tailnet:
    keysMinted: !capture minted
- expect pod/tailscale/ingress-0:
    metadata: {uid: !capture pod}

- metacontroller --apply-strategy=dynamic-apply
- expect problem proxygroup/ingress NeedsServerSideApply "with --apply-strategy=server-side-apply"
- group ingress --replicas=2
- apply:
    - {kind: ProxyGroup, metadata: {name: late}, spec: {type: ingress, replicas: 1}}
    - {kind: PeerRelay, metadata: {name: relay}, spec: {replicas: 1}}
    - {kind: Recorder, metadata: {name: audit}, spec: {enableUI: true}}
- service new
- service solo --group=none
- expect problem service/new NeedsServerSideApply
- expect problem service/solo NeedsServerSideApply
- expect problem proxygroup/late NeedsServerSideApply
- expect problem connector/exit NeedsServerSideApply
- expect problem peerrelay/relay NeedsServerSideApply
- expect problem recorder/audit NeedsServerSideApply
- settle
- expect tailnet:
    keysMinted: $minted
    devices: !only {ingress-0: {}, egress-0: {}}
    services: !only {db: {}}
- expect proxy ingress-0: {advertises: [db]}
- expect pod --namespace=tailscale: !len 3
- expect gone service/tailscale/peerrelay-relay-0 secret/tailscale/ingress-1
- expect secret --namespace=tailscale: !lacks [{metadata: {annotations: {tailsyncer.dev/auth-key: !not null}}}]

# Its orphans keep the default apply's annotation through the write that adopts them.
- delete proxygroup/late --cascade=orphan
- expect gone proxygroup/late
- metacontroller --apply-strategy=server-side-apply
- group late --replicas=1
- group egress --replicas=1
- release pods
- expect ready proxygroup connector/exit recorder/audit service/new service/solo
- expect tailnet:
    devices: !only {ingress-0: {}, ingress-1: {}, egress-0: {}, late-0: {}, exit-connector: {}, relay-0: {}, audit-0: {}, solo: {}}
- expect secret --namespace=tailscale: !lacks [{metadata: {annotations: {metacontroller.k8s.io/last-applied-configuration: !not null}}}]
- expect pod/tailscale/ingress-0:
    metadata: {uid: $pod}
`

func TestTheDefaultApplyIsRefusedUntilTheFlagIsSet(t *testing.T) {
	story, err := scenario.Parse("default-apply", []byte(underDefaultApply))
	cluster.Must(t, err)
	var lane lane
	defer lane.close()
	lane.run(t, story)
}
