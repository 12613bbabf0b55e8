# Each replica gets a node port of its own, announced on up to two Nodes.
- core

- apply:
    - kind: Node
      metadata: {name: b, labels: {edge: "true"}}
      status: {addresses: [{type: InternalIP, address: 10.0.0.2}, {type: ExternalIP, address: 192.0.2.2}]}
    - kind: Node
      metadata: {name: c, labels: {edge: "true"}}
      status: {addresses: [{type: ExternalIP, address: 192.0.2.3}]}
    - kind: Node
      metadata: {name: unselected}
      status: {addresses: [{type: ExternalIP, address: 192.0.2.0}]}
    - kind: ProxyClass
      metadata: {name: direct}
      spec: {staticEndpoints: {nodePort: {ports: [{port: 30100, endPort: 30102}], selector: {edge: "true"}}}}
- group ingress:
    spec: {proxyClass: direct}
- expect proxygroup/ingress:
    status:
      conditions: {Ready: {status: "True"}, StaticEndpointsReady: {status: "True"}}
      devices:
        - staticEndpoints: ["192.0.2.2:30100", "192.0.2.3:30100"]
        - staticEndpoints: ["192.0.2.2:30101", "192.0.2.3:30101"]
- expect service/tailscale/ingress-1-nodeport:
    spec:
      type: NodePort
      selector: !only {statefulset.kubernetes.io/pod-name: ingress-1}
      ports: [{protocol: UDP, nodePort: 30101, targetPort: 41641}]
- expect pod/tailscale/ingress-1:
    spec: {containers: [{env: {PORT: {value: "41641"}}}]}

# The Nodes in use are kept, and one that goes is replaced.
- apply:
    kind: Node
    metadata: {name: a, labels: {edge: "true"}}
    status: {addresses: [{type: ExternalIP, address: 192.0.2.1}]}
- expect proxyclass/direct:
    status: {nodeAddresses: !len 3}
- stays proxy ingress-0:
    config: {StaticEndpoints: ["192.0.2.2:30100", "192.0.2.3:30100"]}
- delete node/b
- expect proxy ingress-0:
    config: {StaticEndpoints: ["192.0.2.1:30100", "192.0.2.3:30100"]}

# Running out of ports harms only the newcomer, which gets the port that a replica leaves.
- group second:
    spec: {proxyClass: direct}
- expect problem proxygroup/second ProxyGroupCreationFailed "no node port is free for replica second-1"
- expect events proxygroup/second: !contains [{type: Warning, reason: ProxyGroupCreationFailed}]
- stays ready proxygroup/ingress
- group ingress --replicas=1:
    spec: {proxyClass: direct}
- expect gone service/tailscale/ingress-1-nodeport
- expect service/tailscale/second-1-nodeport:
    spec: {ports: [{nodePort: 30101}]}
- expect ready proxygroup/second

- delete node/a node/c
- expect problem proxygroup/ingress ProxyGroupCreationFailed "has an ExternalIP"

- patch proxyclass/direct:
    spec: {staticEndpoints: null}
- expect gone service/tailscale/ingress-0-nodeport service/tailscale/second-0-nodeport
- expect proxygroup/ingress:
    status:
      conditions: {Ready: {status: "True"}, StaticEndpointsReady: null}
      devices: [{staticEndpoints: null}]
