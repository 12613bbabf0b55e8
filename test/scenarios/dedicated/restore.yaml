# A cluster that is restored in any order has the same devices.
- backend web
- ingress web --group=none
- service db --group=none
- expect ready ingress/web dedicatedproxy/ts-db-6485ac45a1
- expect tailnet:
    devices: {web: {id: !capture web}, db: {id: !capture db}}
- settle
- backup
- lose cluster
- restore Namespace IngressClass Binder Secret DedicatedProxy
- start
- expect problem dedicatedproxy/ts-web-ca747290e7 ProxyStopped
- stays tailnet:
    devices: !len 2
- restore
- expect ready ingress/web dedicatedproxy/ts-db-6485ac45a1
- stays tailnet:
    devices: !only {web: {id: $web}, db: {id: $db}}
    keysMinted: 2
