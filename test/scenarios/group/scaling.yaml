# Scaling restarts no replica that stays, and one that leaves keeps its identity until its Pod is gone.
- group ingress --replicas=1
- expect ready proxygroup/ingress
- expect pod/tailscale/ingress-0:
    metadata: {uid: !capture first}

- group ingress --replicas=2
- expect proxygroup/ingress:
    status: {devices: !len 2, conditions: {Ready: {status: "True"}}}

- freeze ingress-1
- group ingress --replicas=1
- expect pod/tailscale/ingress-1:
    metadata: {deletionTimestamp: !not null}
- settle
- expect tailnet:
    devices: !only {ingress-0: {}, ingress-1: {}}
- expect secret/tailscale/ingress-1:
    data: !contains device_id
- expect role/tailscale/ingress:
    rules: !contains [{resourceNames: [ingress-0, ingress-1]}]

- thaw ingress-1
- expect gone secret/tailscale/ingress-1
- expect tailnet:
    devices: !only {ingress-0: {}}
- stays pod/tailscale/ingress-0:
    metadata: {uid: $first}

# With no replicas, no rule is left that would cover every Secret for want of names.
- group ingress --replicas=0
- expect tailnet:
    devices: null
- expect role/tailscale/ingress:
    rules: [{resources: [events]}]
- expect proxygroup/ingress:
    status: {conditions: {ProxyGroupAvailable: {status: "False"}}}
