# No kind is Current before its first sync or just after an edit, and a wrong edit fails at once.
- stop
- group ingress
- tailnet-resource staging
- apply:
    - {kind: ProxyClass, metadata: {name: small}, spec: {}}
    - {kind: ExposurePolicy, metadata: {name: teams}, spec: {namespaces: [team-a]}}
    - {kind: Connector, metadata: {name: router}, spec: {subnetRouter: {advertiseRoutes: [10.0.0.0/16]}}}
    - {kind: Recorder, metadata: {name: recorder}, spec: {enableUI: true}}
    - {kind: PeerRelay, metadata: {name: relay}, spec: {}}
    - {kind: DNSConfig, metadata: {name: dns}, spec: {nameserver: {}}}
- expect health InProgress proxygroup proxyclass tailnet exposurepolicy connector recorder peerrelay dnsconfig

- start
- expect service/tailscale/peerrelay-relay-0
- patch service/tailscale/peerrelay-relay-0 --status:
    status: {loadBalancer: {ingress: [{ip: 198.51.100.1}]}}
- expect health Current proxygroup proxyclass tailnet exposurepolicy connector recorder peerrelay dnsconfig binder

- stop
- patch proxygroup/ingress:
    spec: {proxyClass: small}
- patch proxyclass/small:
    spec: {statefulSet: {pod: {nodeSelector: {team: "no label"}}}}
- patch tailnet/staging:
    spec: {loginUrl: "ftp://example.com"}
- patch exposurepolicy/teams:
    spec: {namespaceSelector: {matchExpressions: [{key: team, operator: Like}]}}
- patch connector/router:
    spec: {proxyClass: small}
- patch recorder/recorder:
    spec: {enableUI: false}
- patch peerrelay/relay:
    spec: {proxyClass: small}
- patch dnsconfig/dns:
    spec: {nameserver: {image: {repo: "no image"}}}
- expect health InProgress proxygroup proxyclass tailnet exposurepolicy connector recorder peerrelay dnsconfig
- start
- settle
- stays health Failed proxygroup proxyclass tailnet exposurepolicy connector recorder peerrelay dnsconfig

- patch proxyclass/small:
    spec: {statefulSet: null}
- expect health Current proxygroup proxyclass connector peerrelay
