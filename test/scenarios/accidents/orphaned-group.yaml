# Groups that are deleted with --cascade=orphan and applied again take their Pods and Secrets back.
- group ingress
- group egress --replicas=1
- backend web
- ingress web
- egress db --committed
- expect ready proxygroup/ingress proxygroup/egress ingress/web service/db
- expect tailnet:
    devices: {ingress-0: {id: !capture device}}
    services: {web: {addrs: !capture addresses}}
- expect pod/tailscale/ingress-0:
    metadata: {uid: !capture pod}

- delete proxygroup/ingress proxygroup/egress --cascade=orphan
- expect gone proxygroup
- stays proxies ingress:
    advertises: [web]

# What the new spec has no use for is taken back too, and then deleted.
- group ingress --replicas=1
- group egress --replicas=1
- expect ready proxygroup/ingress proxygroup/egress ingress/web service/db
- expect gone secret/tailscale/ingress-1 secret/tailscale/ingress-1-config
- expect pod/tailscale/ingress-0:
    metadata: {uid: $pod}
- expect tailnet:
    devices: !only {ingress-0: {id: $device}, egress-0: {}}
    services: {web: {addrs: $addresses}}
    certificates: {web: 1}
    keysMinted: 3
