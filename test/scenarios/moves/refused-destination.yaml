# What is served stays where it is while a cap, a policy or a missing class refuses its destination.
- flags --max-dedicated-per-namespace=1
- group ingress --replicas=1
- group second --replicas=1
- group egress --replicas=1
- group empty --type=egress --replicas=0
- service db
- service web
- service solo --group=none
- egress out --committed
- apply: {kind: ProxyGroupPolicy, metadata: {name: p, namespace: default}, spec: {ingress: [ingress], egress: [egress, empty]}}
- expect ready service/db service/web service/solo service/out

- annotate service/db tailscale.com/proxy-group-
- annotate service/web tailscale.com/proxy-group=second
- annotate service/solo tailscale.com/proxy-group=second
- annotate service/out tailscale.com/proxy-group=empty
- expect problem service/db TooManyClaims
- expect problem service/web PolicyDenied second
- expect problem service/solo PolicyDenied second
- expect problem service/out ProxyGroupNotReady
- stays proxies ingress: {advertises: [db, web]}
- stays dedicatedproxy: !contains [{spec: {holder: {name: solo}, stoppedAt: null}}]
- stays egressroute: [{spec: {proxyGroup: egress, readyReplicas: 1}}]

- annotate service/db tailscale.com/proxy-class=typo
- delete service/solo
- expect problem service/db ProxyClassNotFound
- stays proxies ingress: {advertises: [db, web]}
- annotate service/db tailscale.com/proxy-class-
- expect tailnet:
    services: !only {web: {}}
    devices: {db: {}}
