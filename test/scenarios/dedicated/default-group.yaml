# With --ungrouped=group, objects that name no group use the default one, unless they need a device.
- flags --ungrouped=group
- backend web
- ingress web --group=none
- expect problem ingress/web ProxyGroupNotFound "no ProxyGroup of type ingress"
- group ingress --replicas=1
- group egress --replicas=1
- service db --group=none
- egress narrow --group=none --committed
- egress out --group=none:
    spec: {ports: null}
- ingress public --group=none:
    metadata: {annotations: {tailscale.com/funnel: "true"}}
- expect ready ingress/web service/db service/narrow ingress/public
- expect tailnet:
    services: !only {web: {addrs: !capture web}, db: {}}
    devices: !only {ingress-0: {}, egress-0: {}, public: {}, default-out: {}}

# A second group takes nothing until it is marked.
- group better --replicas=1
- expect ready proxygroup/better
- stays vipservice/web:
    spec: {proxyGroup: ingress}
- annotate proxygroup/better tailsyncer.dev/default=true
- expect proxies better: {advertises: [db, web]}

# Naming a group, and then none, keeps the address and the certificate.
- annotate ingress/web tailscale.com/proxy-group=ingress
- expect proxies ingress: {advertises: [web]}
- expect ingress/web:
    metadata: {labels: !only {tailsyncer.dev/marked: !not null}, finalizers: !len 1}
- annotate ingress/web tailscale.com/proxy-group-
- expect proxies better: {advertises: [db, web]}
- expect ready ingress/web
- stays tailnet:
    services: {web: {addrs: $web}}
    certificates: {web: 1}

# Funnel decides between the group and a device.
- annotate ingress/public tailscale.com/funnel-
- annotate ingress/web tailscale.com/funnel=true
- expect tailnet:
    services: !only {public: {}, db: {}}
    devices: !only {ingress-0: {}, better-0: {}, egress-0: {}, web: {}, default-out: {}}
