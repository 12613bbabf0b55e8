# A new Pod counts as serving only once the tailnet has had time to hear of its names.
- only offline
- group ingress
- service db
- expect ready proxygroup/ingress service/db
- wait 2s
- expect pod/tailscale/ingress-0:
    metadata: {uid: !capture first}
- reconfigure --proxy-image=registry.example/tailscale:next
- expect pod/tailscale/ingress-1:
    spec: {containers: [{image: "registry.example/tailscale:next"}]}
- expect ready pod/tailscale/ingress-1 service/db
- wait 8s
- stays pod --namespace=tailscale --selector=tailsyncer.dev/serving: [{metadata: {uid: $first, deletionTimestamp: null}}]
- expect pod/tailscale/ingress-0:
    metadata: {uid: !not $first}
