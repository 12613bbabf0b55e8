# The API server refuses the Connectors and PeerRelays that the stock CRDs refuse.
- only real

- expect refused "set subnetRouter, exitNode or appConnector":
    kind: Connector
    metadata: {name: idle}
    spec: {exitNode: false}
- expect refused "cannot be combined":
    kind: Connector
    metadata: {name: both}
    spec: {exitNode: true, appConnector: {}}
- expect refused "use hostnamePrefix":
    kind: Connector
    metadata: {name: twins}
    spec: {exitNode: true, hostname: twin, replicas: 2}
- expect refused "an entry for each replica":
    kind: PeerRelay
    metadata: {name: short}
    spec: {replicas: 2, aws: {elasticIPs: [{allocationID: eipalloc-0a, subnetID: subnet-0a}]}}
