# What the stock operator made is waited for, then used under its own name and selector, even after a restore.
- apply:
    - kind: Service
      metadata:
        namespace: tailscale
        name: ts-router-x7k2p
        labels: &stock
          tailscale.com/managed: "true"
          tailscale.com/parent-resource: router
          tailscale.com/parent-resource-ns: ""
          tailscale.com/parent-resource-type: connector
      spec: {clusterIP: None, selector: {app: stock-uid}}
    - kind: Secret
      metadata: {namespace: tailscale, name: ts-router-x7k2p-0, labels: *stock}
      stringData: {cap-107.hujson: "{}"}
    - kind: Connector
      metadata: {name: router, finalizers: [tailscale.com/finalizer]}
      spec: {exitNode: true}
- expect problem connector/router NotTakenOver "made this Connector"
- expect connector/router:
    metadata: {uid: !capture uid, finalizers: !len 2}
- label service/tailscale/ts-router-x7k2p controller-uid=$uid
- patch connector/router:
    metadata: {finalizers: [metacontroller.io/compositecontroller-tailsyncer-connector]}
- expect problem connector/router NotTakenOver tailscale/ts-router-x7k2p
- stays tailnet:
    keysMinted: 0

- label secret/tailscale/ts-router-x7k2p-0 controller-uid=$uid
- expect ready connector/router
- expect statefulset --namespace=tailscale:
    - metadata: {name: ts-router-x7k2p}
      spec: {serviceName: ts-router-x7k2p, selector: {matchLabels: !only {app: stock-uid}}}
- expect secret/tailscale/ts-router-x7k2p-0:
    metadata: {labels: {tailscale.com/secret-type: state}}
    data: {cap-107.hujson: !not null, device_id: !capture device}

- delete statefulset/tailscale/ts-router-x7k2p
- settle
- expect ready connector/router

- backup
- lose cluster
- restore
- delete configwatch --namespace=tailscale
- start
- expect ready connector/router
- stays statefulset --namespace=tailscale:
    - metadata: {name: ts-router-x7k2p}
      spec: {selector: {matchLabels: !only {app: stock-uid}}}
- stays tailnet:
    keysMinted: 1
    devices: !only {router-connector: {id: $device}}
