# The disruption budget counts only replicas that serve, and stops waiting for one that never does.
- only offline
- group ingress
- service db
- expect ready proxygroup/ingress service/db
- expect poddisruptionbudget/tailscale/ingress:
    spec: {maxUnavailable: 1, selector: {matchLabels: {tailsyncer.dev/serving: "true"}}}
- expect pod --namespace=tailscale --selector=tailsyncer.dev/serving: !len 2

# With Metacontroller gone, a new Pod is ready and does not count.
- expect pod/tailscale/ingress-1:
    metadata: {uid: !capture first}
- stop
- delete pod/tailscale/ingress-1
- expect pod/tailscale/ingress-1:
    metadata: {uid: !not $first, labels: !lacks tailsyncer.dev/serving}
    status: {conditions: {Ready: {status: True}}}
- start
- expect pod --namespace=tailscale --selector=tailsyncer.dev/serving: !len 2

# Nor does one that has fallen behind.
- freeze ingress-1
- backend web
- ingress web
- expect pod --namespace=tailscale --selector=tailsyncer.dev/serving: [{metadata: {name: ingress-0}}]
- wait 9m
- expect poddisruptionbudget/tailscale/ingress:
    spec: {maxUnavailable: 1}
- wait 1m
- expect poddisruptionbudget/tailscale/ingress:
    spec: {maxUnavailable: 2}

- thaw ingress-1
- expect pod --namespace=tailscale --selector=tailsyncer.dev/serving: !len 2
- expect poddisruptionbudget/tailscale/ingress:
    spec: {maxUnavailable: 1}
