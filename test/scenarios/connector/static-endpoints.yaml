# A Connector's replicas get node ports as a group's do, and share the class's range with groups.
- apply:
    - kind: Node
      metadata: {name: edge}
      status: {addresses: [{type: ExternalIP, address: 192.0.2.2}]}
    - kind: ProxyClass
      metadata: {name: direct}
      spec: {staticEndpoints: {nodePort: {ports: [{port: 30200, endPort: 30201}]}}}
- group egress --replicas=1:
    spec: {proxyClass: direct}
- expect ready proxygroup/egress
- apply: {kind: Connector, metadata: {name: exit}, spec: {exitNode: true, hostnamePrefix: exit, proxyClass: direct}}
- expect connector/exit:
    status:
      conditions: {Ready: {status: "True"}, StaticEndpointsReady: {status: "True"}}
      devices: [{staticEndpoints: ["192.0.2.2:30201"]}]
- expect pod --namespace=tailscale --selector=tailscale.com/parent-resource=exit:
    - metadata: {name: !capture pod}
      spec: {containers: [{env: {PORT: {value: "41641"}}}]}
- expect service/tailscale/exit-0-nodeport:
    spec: {selector: !only {statefulset.kubernetes.io/pod-name: $pod}, ports: [{protocol: UDP, nodePort: 30201, targetPort: 41641}]}
- expect proxy $pod:
    config: {StaticEndpoints: ["192.0.2.2:30201"]}

- patch connector/exit:
    spec: {replicas: 2}
- expect problem connector/exit ConnectorCreationFailed "no node port is free"

- patch connector/exit:
    spec: {proxyClass: null}
- expect gone service/tailscale/exit-0-nodeport
- expect connector/exit:
    status: {conditions: {Ready: {status: "True"}}, devices: [{staticEndpoints: null}, {staticEndpoints: null}]}
