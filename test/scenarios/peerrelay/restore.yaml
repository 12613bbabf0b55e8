# A restored PeerRelay and Connector keep their devices.
- apply:
    - {kind: PeerRelay, metadata: {name: edge}, spec: {}}
    - {kind: Connector, metadata: {name: exit}, spec: {exitNode: true}}
- expect ready connector/exit
- expect problem peerrelay/edge EndpointsPending
- expect tailnet:
    devices: {edge-0: {id: !capture relay}, exit-connector: {id: !capture exit}}

- backup
- lose cluster
- restore
- start
- patch service/tailscale/peerrelay-edge-0 --status:
    status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}
- expect ready peerrelay/edge connector/exit
- stays tailnet:
    keysMinted: 2
    devices: !only {edge-0: {id: $relay}, exit-connector: {id: $exit}}
