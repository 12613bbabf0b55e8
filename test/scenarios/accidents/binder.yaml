# A deleted Binder comes back, finds every record, and keeps the operator ID that the last was given.
- core
- patch binder/tailsyncer:
    spec: {operatorID: chosen}
- expect binder/tailsyncer:
    metadata: {uid: !capture first}
    status: {operatorID: chosen}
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
- expect binder/tailsyncer:
    metadata: {uid: !not $first}
- expect binder/tailsyncer:
    metadata: {uid: !capture second}
- expect shard/17:
    metadata: {uid: !capture second_shard, ownerReferences: !contains {uid: $second}}
- expect vipservice/web:
    metadata: {ownerReferences: !contains {uid: $second_shard}}

- delete binder/tailsyncer --cascade=foreground
- expect binder/tailsyncer:
    metadata: {uid: !not $second}
- expect binder/tailsyncer:
    metadata: {uid: !capture third}
- expect shard/17:
    metadata: {uid: !capture third_shard, ownerReferences: !contains {uid: $third}}
- expect vipservice/web:
    metadata: {ownerReferences: !contains {uid: $third_shard}}

- expect ready ingress/web service/far
- stays egressroute:
    - metadata: {uid: $route}
- expect tailnet:
    services: {web: {addrs: $web, owners: [chosen]}}
    certificates: {web: 1}
