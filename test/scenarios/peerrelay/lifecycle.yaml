# Each replica of a PeerRelay has a load balancer, and offers that one's addresses.
- core

- apply:
    kind: PeerRelay
    metadata: {name: edge}
    spec:
      replicas: 2
      service: {annotations: {team: platform}}
      aws: {elasticIPs: [{allocationID: eipalloc-0a, subnetID: subnet-0a}, {allocationID: eipalloc-1b, subnetID: subnet-1b}]}
- expect problem peerrelay/edge EndpointsPending tailscale/peerrelay-edge-0
- expect service/tailscale/peerrelay-edge-1:
    metadata:
      labels: {tailscale.com/peer-relay-replica: "1"}
      annotations:
        team: platform
        service.beta.kubernetes.io/aws-load-balancer-eip-allocations: eipalloc-1b
        service.beta.kubernetes.io/aws-load-balancer-healthcheck-port: "9002"
    spec:
      type: LoadBalancer
      selector: !only {statefulset.kubernetes.io/pod-name: peerrelay-edge-1}
      ports: [{protocol: UDP, port: 41641, targetPort: 41641}]
- expect pod/tailscale/peerrelay-edge-0:
    metadata: {uid: !capture pod}
    spec: {securityContext: {runAsNonRoot: true}, containers: [{securityContext: {privileged: false}}]}

- freeze peerrelay-edge-1
- patch service/tailscale/peerrelay-edge-0 --status:
    status: {loadBalancer: {ingress: [{ip: 192.0.2.9}, {ip: "2001:db8::1"}, {ip: 192.0.2.1}]}}
- patch service/tailscale/peerrelay-edge-1 --status:
    status: {loadBalancer: {ingress: [{hostname: localhost}]}}
- expect problem peerrelay/edge PodsPending "peerrelay-edge-1 has not loaded"
- thaw peerrelay-edge-1
- expect peerrelay/edge:
    status:
      conditions: {PeerRelayReady: {status: "True", reason: PeerRelayReady}, Ready: {status: "True"}}
      endpoints: !contains # On some machines localhost has an IPv6 address too.
        - {replica: 0, address: 192.0.2.1, port: 41641}
        - {replica: 0, address: 192.0.2.9}
        - {replica: 0, address: "2001:db8::1"}
        - {replica: 1, address: 127.0.0.1}
      devices: [{hostname: edge-0}, {hostname: edge-1}]
- expect proxy peerrelay-edge-1:
    config: {RelayServerPort: 41641, RelayServerStaticEndpoints: !contains ["127.0.0.1:41641"]}
- stays

- patch peerrelay/edge:
    spec: {replicas: 1}
- expect gone service/tailscale/peerrelay-edge-1
- expect tailnet:
    devices: !only {edge-0: {}}

# An address that the cloud takes back is no longer offered.
- patch service/tailscale/peerrelay-edge-0 --status:
    status: {loadBalancer: {ingress: null}}
- expect problem peerrelay/edge EndpointsPending
- expect proxy peerrelay-edge-0:
    config: {RelayServerStaticEndpoints: null}
- stays pod/tailscale/peerrelay-edge-0:
    metadata: {uid: $pod}
