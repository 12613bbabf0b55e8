# A bad PeerRelay gets a reason, and loses neither its load balancer nor its device.
- apply:
    - kind: Service
      metadata: {namespace: tailscale, name: peerrelay-taken-0}
      spec: {ports: [{port: 80}]}
    - {kind: PeerRelay, metadata: {name: taken}, spec: {}}
    - {kind: PeerRelay, metadata: {name: with.dot}, spec: {}}
    - {kind: PeerRelay, metadata: {name: elsewhere}, spec: {tailnet: other}}
    - kind: PeerRelay
      metadata: {name: edge}
      spec: {service: {annotations: {service.beta.kubernetes.io/aws-load-balancer-scheme: internal}}}
- expect problem peerrelay/taken NameCollision "Service tailscale/peerrelay-taken-0"
- stays service/tailscale/peerrelay-taken-0:
    spec: {type: ClusterIP}
- expect problem peerrelay/with.dot PeerRelayInvalid "no dots"
- expect peerrelay/elsewhere:
    status: {conditions: {Ready: {status: "False", reason: !contains TailnetUnavailable}}}

- expect service/tailscale/peerrelay-edge-0:
    metadata: {uid: !capture balancer, annotations: {service.beta.kubernetes.io/aws-load-balancer-scheme: internet-facing}}
- patch service/tailscale/peerrelay-edge-0 --status:
    status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}
- expect problem peerrelay/edge PeerRelayReady "aws-load-balancer-scheme in spec.service.annotations is ignored"

- patch peerrelay/edge:
    spec: {service: {annotations: {"not a key": x}}}
- expect problem peerrelay/edge PeerRelayInvalid "not a key"
- stays peerrelay/edge:
    status: {endpoints: [{address: 192.0.2.1}]}
- patch peerrelay/edge:
    spec: {service: null}
- expect ready peerrelay/edge
- stays service/tailscale/peerrelay-edge-0:
    metadata: {uid: $balancer}

- apply: {kind: ProxyClass, metadata: {name: direct}, spec: {staticEndpoints: {nodePort: {ports: [{port: 30300}]}}}}
- patch peerrelay/edge:
    spec: {proxyClass: direct}
- expect problem peerrelay/edge PeerRelayReady "spec.staticEndpoints of the ProxyClass is ignored"
