# ExposurePolicy governs Funnel, dedicated proxies and their classes, and a mistaken one costs no device.
- flags --max-dedicated-per-namespace=2
- apply:
    kind: ProxyClass
    metadata: {name: big}
    spec: {statefulSet: {pod: {labels: {size: big}}}}
- backend web
- ingress web --group=none:
    metadata: {annotations: {tailscale.com/funnel: "true"}}
- service db --group=none:
    metadata: {labels: {tailscale.com/proxy-class: big}}
- expect ready ingress/web dedicatedproxy/ts-db-6485ac45a1
- expect pod/tailscale/ts-db-6485ac45a1-0:
    metadata: {labels: {size: big}}
- expect tailnet:
    devices: {db: {id: !capture db}}
- egress out --group=none
- expect problem service/out TooManyClaims "the 2 dedicated proxies"
- expect gone statefulset/tailscale/ts-out-7218765988
- delete service/out

- apply:
    kind: ExposurePolicy
    metadata: {name: tenants}
    spec: {namespaces: ["*"], funnel: ["public-*"], dedicatedProxies: [userspace]}
- expect problem ingress/web PolicyDenied "on the tailnet only"
- expect secret/tailscale/ts-web-ca747290e7-0-config:
    data: {serve-config: {AllowFunnel: null}}
- expect ready ingress/web
- expect problem service/db PolicyDenied "privileged"
- expect gone pod/tailscale/ts-db-6485ac45a1-0
- expect service/db:
    status: {loadBalancer: {ingress: null}, conditions: {TailscaleProxyReady: {status: False, reason: ProxyFailed}}}

- patch exposurepolicy/tenants:
    spec: {funnel: [web], dedicatedProxies: ["*"], proxyClasses: [small]}
- expect problem service/db PolicyDenied "ProxyClass"
- expect secret/tailscale/ts-web-ca747290e7-0-config:
    data: {serve-config: {AllowFunnel: !not null}}

- patch exposurepolicy/tenants:
    spec: {proxyClasses: null, tags: ["tag:other"]}
- expect problem ingress/web PolicyDenied "tag:k8s"
- delete ingress/web
- expect tailnet:
    devices: !only {db: {}}
- delete exposurepolicy/tenants
- expect ready dedicatedproxy/ts-db-6485ac45a1
- expect tailnet:
    devices: !only {db: {id: $db}}

# An administrator can release a kept device at once.
- apply:
    kind: ExposurePolicy
    metadata: {name: none}
    spec: {namespaces: ["*"], dedicatedProxies: []}
- expect problem dedicatedproxy/ts-db-6485ac45a1 PolicyDenied
- delete dedicatedproxy
- expect tailnet:
    devices: null
