# Naming a group moves a name from a device to a Tailscale Service, and back, and leaves nothing behind.
- group ingress --replicas=1
- group egress --replicas=1
- backend web
- ingress web --group=none:
    metadata: {annotations: {tailsyncer.dev/retain: 7d}}
- service db --group=none
- egress out --group=none
- expect ready ingress/web dedicatedproxy/ts-db-6485ac45a1 dedicatedproxy/ts-out-7218765988
- expect tailnet:
    devices: {web: {id: !capture web}}

# A group that does not exist costs no device.
- annotate ingress/web tailscale.com/proxy-group=typo
- expect problem ingress/web ProxyGroupNotFound
- stays tailnet:
    devices: {web: {id: $web}}

- annotate ingress/web tailscale.com/proxy-group=ingress
- annotate service/db tailscale.com/proxy-group=ingress
- annotate service/out tailscale.com/proxy-group=egress
- expect gone dedicatedproxy
- expect ready vipservice/web vipservice/db ingress/web service/db
- expect tailnet:
    devices: !only {ingress-0: {}, egress-0: {}}
    services: !only {web: {}, db: {}}
- expect service/db:
    metadata: {labels: !only {tailsyncer.dev/marked: !not null}, finalizers: !len 1}
    status: {conditions: {TailscaleProxyReady: null}}
- expect egressroute: [{spec: {readyReplicas: 1}}]
- expect exposure: !len 3
- stays

- annotate ingress/web tailscale.com/proxy-group-
- annotate service/db tailscale.com/proxy-group-
- annotate service/out tailscale.com/proxy-group-
- expect gone vipservice egressroute
- expect tailnet:
    devices: !only {ingress-0: {}, egress-0: {}, web: {}, db: {}, default-out: {}}
    services: null
- expect ingress/web:
    metadata: {finalizers: !len 1}
    status: {loadBalancer: {ingress: [{hostname: web.example.ts.net}]}}
- expect service/db:
    metadata: {finalizers: !len 1}
    status: {conditions: [{type: TailscaleProxyReady, status: True}]}
- expect service/out:
    metadata: {annotations: {tailsyncer.dev/external-name: ts-out-7218765988.tailscale.svc.cluster.local}}
- expect exposure: !len 3
