# What the tailnet refuses needs a person, also on an object that goes on working. An outage only waits.
- only offline

- group ingress
- apply:
    kind: Connector
    metadata: {name: router}
    spec: {hostname: router, subnetRouter: {advertiseRoutes: [10.0.0.0/16]}}
- backend web
- expect health Current proxygroup connector

- never Failed
- tailnet fail down
- ingress web
- group egress
- wait 1m
- expect health InProgress binder ingress/web vipservice/web proxygroup/egress
- tailnet recover
- wait 2m
- expect health Current binder ingress/web vipservice/web proxygroup

- never Failed ingress/web
- tailnet allow-tags tag:k8s
- patch proxygroup/ingress:
    spec: {tags: ["tag:other"]}
- expect health Failed proxygroup/ingress
- stays ready proxygroup/ingress
- patch proxygroup/ingress:
    spec: {tags: null}
- expect health Current proxygroup/ingress

- tailnet approve-routes router
- wait drift
- expect health Failed connector/router

- tailnet fail revoked
- ingress shop
- expect health Failed binder ingress/shop vipservice/shop
- tailnet recover
- wait 3m
- expect health Current binder ingress/shop vipservice/shop
