# A key that expired before its Pod could start is replaced.
- hold pods
- group ingress --replicas=1
- expect pod/tailscale/ingress-0: {}
- tailnet expire-keys
- release pods
- expect ready proxygroup/ingress
- expect tailnet:
    devices: !only {ingress-0: {}}
    keysMinted: 2
