# Groups made at the same moment get distinct ports, and none gets one that another Service has.
- apply:
    - kind: Node
      metadata: {name: a}
      status: {addresses: [{type: ExternalIP, address: 192.0.2.1}]}
    - kind: Service
      metadata: {name: squatter}
      spec: {type: NodePort, ports: [{port: 53, protocol: UDP, nodePort: 30201}]}
    - kind: ProxyClass
      metadata: {name: direct}
      spec: {staticEndpoints: {nodePort: {ports: [{port: 30200, endPort: 30202}]}}}
- stop metacontroller
- group one --replicas=1:
    spec: {proxyClass: direct}
- group two --replicas=1:
    spec: {proxyClass: direct}
- start metacontroller
- expect ready proxygroup/one proxygroup/two
- expect proxygroup/one:
    status: {devices: [{staticEndpoints: [!capture one]}]}
- expect proxygroup/two:
    status: {devices: [{staticEndpoints: [!not $one]}]}
- expect proxygroup:
    - status: {devices: [{staticEndpoints: [!regexp "^192.0.2.1:3020[02]"]}]}
    - status: {devices: [{staticEndpoints: [!regexp "^192.0.2.1:3020[02]"]}]}

# Of two classes that overlap, the newer is at fault.
- apply:
    kind: ProxyClass
    metadata: {name: overlapping}
    spec: {staticEndpoints: {nodePort: {ports: [{port: 30202, endPort: 30210}]}}}
- expect problem proxyclass/overlapping ProxyClassInvalid "older ProxyClass direct"
- stays ready proxyclass/direct
