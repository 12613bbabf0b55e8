# A Service that changes group keeps its target name, and leaves nothing in the old group.
- core
- group egress
- egress db
- expect egressroute/ts-db-e8853f44e6:
    spec: {readyReplicas: 2}

# A group that does not exist takes nothing away.
- egress db --group=next
- expect problem service/db ProxyGroupNotFound
- stays endpointslice/tailscale/ts-db-e8853f44e6-ipv4:
    endpoints: !len 2

- group next --type=egress --replicas=1
- expect endpointslice/tailscale/ts-db-e8853f44e6-ipv4:
    metadata: {ownerReferences: [{name: next}]}
    endpoints: !len 1
- expect proxies egress:
    egress: null
