# Traffic goes on without the Binder, and the next one finds every record, however the last was deleted.
- core
- group ingress
- group egress
- backend web
- ingress web
- egress far --committed
- expect ready ingress/web service/far
- expect tailnet:
    services: {web: {addrs: !capture web}}
- expect egressroute:
    - metadata: {uid: !capture route}

- delete binder/tailsyncer
- expect gone binder
- stays proxies ingress: {advertises: [web]}
- apply: &binder
    kind: Binder
    metadata: {name: tailsyncer}
- expect binder/tailsyncer:
    metadata: {uid: !capture second}
- expect vipservice/web:
    metadata: {ownerReferences: !contains {uid: $second}}

- delete binder/tailsyncer --cascade=foreground
- expect gone binder
- apply: *binder
- expect binder/tailsyncer:
    metadata: {uid: !capture third}
- expect vipservice/web:
    metadata: {ownerReferences: !contains {uid: $third}}

- expect ready ingress/web service/far
- stays egressroute:
    - metadata: {uid: $route}
- expect tailnet:
    services: {web: {addrs: $web, owners: [$us]}}
    certificates: {web: 1}
