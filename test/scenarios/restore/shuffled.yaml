# A restored cluster has a new kube-system and no --operator-id, and yet is the same to the tailnet.
- group ingress
- group egress --replicas=1
- group kube-apiserver --replicas=1:
    spec: {kubeAPIServer: {mode: noauth}}
- tailnet join web other
- backend web
- ingress web:
    metadata: {annotations: {tailsyncer.dev/exclusive: "false"}}
- service db
- egress far --committed
- expect ready proxygroup/ingress proxygroup/kube-apiserver ingress/web service/db service/far
- expect tailnet:
    devices: {ingress-0: {id: !capture first}, ingress-1: {id: !capture second}, egress-0: {id: !capture out}}
    services: {web: {addrs: !capture web}, db: {addrs: !capture db}, kube-apiserver: {addrs: !capture api}}
    certificates: {web: 1, kube-apiserver: 1}

- backup
- lose cluster
- restore
- start
- expect namespace/kube-system:
    metadata: {uid: !not $us}
- expect ready proxygroup/ingress proxygroup/kube-apiserver ingress/web service/db service/far
- stays tailnet:
    devices: !only {ingress-0: {id: $first}, ingress-1: {id: $second}, egress-0: {id: $out}, kube-apiserver-0: {}}
    services: {web: {addrs: $web, owners: !contains [$us, other]}, db: {addrs: $db, owners: [$us]}, kube-apiserver: {addrs: $api}}
    certificates: {web: 1, kube-apiserver: 1}
    keysMinted: 4

# No finalizer sticks, and no dead owner remains. The old cluster gets three drift checks to show that it runs.
- delete ingress/web service/db proxygroup/kube-apiserver
- wait drift
- wait drift
- wait drift
- expect gone ingress/web service/db proxygroup/kube-apiserver vipservice
- expect tailnet:
    services: !only {web: {owners: [other]}}
