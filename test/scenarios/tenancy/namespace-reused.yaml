# A namespace of the same name and another UID starts afresh.
- group ingress --replicas=1
- service team/db:
    metadata: {annotations: {tailsyncer.dev/certificate-secret: tls}}
- service team/kept:
    metadata: {annotations: {tailsyncer.dev/retain: 1h}}
- expect tailnet:
    services: {kept: {addrs: !capture kept}}
- expect secret/team/tls:
    data: {tls.key: !capture key}
- delete namespace/team
- expect gone namespace/team vipservice/db
- apply: {kind: Namespace, metadata: {name: team}}
- service team/unrelated --host=db:
    metadata: {annotations: {tailsyncer.dev/certificate-secret: mine}}
- expect secret/team/mine:
    data: {tls.key: !not $key}
- service team/kept
- expect ready service/team/kept
- expect tailnet:
    services: {kept: {addrs: !not $kept}}
