# Deleting the default group must not publish its names on another tailnet.
- flags --ungrouped=group
- tailnet-resource partner
- group main --replicas=1:
    metadata: {annotations: {tailsyncer.dev/default: "true"}}
- group partner --replicas=1:
    spec: {tailnet: partner}
- backend web
- ingress payroll --group=none
- expect ready ingress/payroll proxygroup/partner
- delete proxygroup/main
- wait 30s
- on partner
- stays tailnet: {services: null}

# The same goes for egress, until an administrator marks the group.
- group out --type=egress --replicas=1:
    spec: {tailnet: partner}
- egress far --group=none --committed
- expect problem service/far ProxyGroupNotFound tailsyncer.dev/default
- annotate proxygroup/out tailsyncer.dev/default=true
- expect egressroute: [{spec: {proxyGroup: out}}]
- on
