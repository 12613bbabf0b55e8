# A peer relay runs without privileges, and announces the endpoints that reach its relay port.
- core

- apply:
    - kind: Node
      metadata: {name: a}
      status: {addresses: [{type: ExternalIP, address: 192.0.2.1}]}
    - kind: ProxyClass
      metadata: {name: direct}
      spec: {staticEndpoints: {nodePort: {ports: [{port: 30300}]}}}
- group peer-relay --replicas=1:
    spec: {proxyClass: direct}
- expect proxygroup/peer-relay:
    status:
      conditions: {Ready: {status: "True"}}
      devices: [{staticEndpoints: ["192.0.2.1:30300"]}]
- expect proxies peer-relay:
    config: {RelayServerPort: 7777, RelayServerStaticEndpoints: ["192.0.2.1:30300"], StaticEndpoints: null}
- expect service/tailscale/peer-relay-0-nodeport:
    spec: {ports: [{protocol: UDP, nodePort: 30300, targetPort: 7777}]}
- expect pod/tailscale/peer-relay-0:
    spec:
      initContainers: null
      securityContext: {runAsNonRoot: true}
      containers: [{securityContext: {privileged: false}, env: {TS_USERSPACE: {value: "true"}, PORT: null}}]
- stays gone configmap --namespace=tailscale
