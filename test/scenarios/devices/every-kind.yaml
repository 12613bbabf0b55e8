# Every kind of proxy tells of a device that was deleted or has expired, and logs in again under its name.
- group ingress
- group egress --replicas=1
- group k8s --type=kube-apiserver --replicas=1:
    spec: {kubeAPIServer: {mode: noauth}}
- backend web
- ingress web --group=none
- service db --group=none
- apply:
    - {kind: Connector, metadata: {name: exit}, spec: {exitNode: true}}
    - {kind: PeerRelay, metadata: {name: relay}, spec: {replicas: 1}}
    - {kind: Recorder, metadata: {name: audit}, spec: {storage: {s3: {endpoint: s3.example.com, bucket: sessions}}}}
- expect service/tailscale/peerrelay-relay-0: {}
- patch service/tailscale/peerrelay-relay-0 --status:
    status: {loadBalancer: {ingress: [{ip: 192.0.2.9}]}}
- expect ready proxygroup ingress/web connector/exit peerrelay/relay recorder/audit
- expect problem service/db ProxyCreated
- expect pod/tailscale/ingress-1:
    metadata: {uid: !capture healthy}

- hold pods
- tailnet delete-device ingress-0
- tailnet expire-device egress-0
- tailnet delete-device k8s-0
- tailnet expire-device web
- tailnet delete-device db
- tailnet delete-device exit-connector
- tailnet expire-device relay-0
- tailnet delete-device audit-0
- wait drift
- expect problem proxygroup/ingress DeviceInvalid "the device of ingress-0 is not in the tailnet"
- expect problem proxygroup/egress DeviceInvalid "the device of egress-0 has expired"
- expect problem proxygroup/k8s DeviceInvalid
- expect problem ingress/web DeviceInvalid
- expect problem service/db DeviceInvalid
- expect problem connector/exit DeviceInvalid
- expect problem peerrelay/relay DeviceInvalid
- expect problem recorder/audit DeviceInvalid
- expect proxygroup/egress:
    status: {devices: null, conditions: {ProxyGroupAvailable: {status: False}, Ready: {status: False}}}

- release pods
- expect ready proxygroup ingress/web connector/exit peerrelay/relay recorder/audit
- expect problem service/db ProxyCreated
- expect tailnet:
    devices: !only {ingress-0: {}, ingress-1: {}, egress-0: {}, k8s-0: {}, web: {}, db: {}, exit-connector: {}, relay-0: {}, audit-0: {}}
- expect pod/tailscale/ingress-1:
    metadata: {uid: $healthy}
