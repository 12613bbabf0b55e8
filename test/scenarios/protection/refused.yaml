# What asks for protection that we cannot give is not served, not even as it last was, and keeps its address.
- core
- group ingress --replicas=1
- backend web
- ingress web:
    metadata: {annotations: {nginx.ingress.kubernetes.io/proxy-body-size: "0", cert-manager.io/cluster-issuer: ca}}
- service db
- ingress solo --group=none
- service alone --group=none
- expect ready ingress/web service/db ingress/solo service/alone
- expect tailnet:
    services: {web: {addrs: !capture web}, db: {addrs: !capture db}}
    devices: {solo: {id: !capture solo}, alone: {id: !capture alone}}

- annotate ingress/web nginx.ingress.kubernetes.io/auth-url=https://login.example.com
- annotate service/db tailscale.com/tag=tag:admins
- annotate ingress/solo traefik.ingress.kubernetes.io/router.middlewares=login
- patch service/alone:
    spec: {loadBalancerSourceRanges: [192.0.2.0/24]}
- expect problem ingress/web UnsupportedProtection auth-url
- expect problem service/db UnsupportedProtection "misspelling of tailscale.com/tags"
- expect problem ingress/solo UnsupportedProtection router.middlewares
- expect problem service/alone UnsupportedProtection spec.loadBalancerSourceRanges
- expect proxies ingress: {advertises: null, serves: null, maps: null}
- expect dedicatedproxy: [{spec: {stoppedAt: !not null}}, {spec: {stoppedAt: !not null}}]
- expect ingress/web:
    status: {loadBalancer: {ingress: null}}
- settle

- annotate ingress/web tailsyncer.dev/tailnet-policy-replaces=nginx.ingress.kubernetes.io/auth-url
- annotate service/db tailscale.com/tag-
- annotate ingress/solo tailsyncer.dev/tailnet-policy-replaces=traefik.ingress.kubernetes.io/router.middlewares
- annotate service/alone tailsyncer.dev/tailnet-policy-replaces=spec.loadBalancerSourceRanges
- expect ready ingress/web service/db ingress/solo service/alone
- expect tailnet:
    services: {web: {addrs: $web}, db: {addrs: $db}}
    devices: {solo: {id: $solo}, alone: {id: $alone}}
    certificates: {web: 1}

# Deleting a refused object returns once its name is released.
- annotate ingress/web tailsyncer.dev/tailnet-policy-replaces-
- expect problem vipservice/web Retained
- delete ingress/web
- expect gone ingress/web
- stays tailnet:
    services: !only {db: {}}
