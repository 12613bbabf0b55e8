# An API that denies every device costs no device, no key and no restart.
- only offline
- group ingress --replicas=1
- expect ready proxygroup/ingress
- tailnet fail odd-404
- snapshot
- wait drift
- expect unchanged proxygroup/ingress pod/tailscale/ingress-0
- tailnet recover
- tailnet fail odd-404 get_device
- wait drift
- expect unchanged proxygroup/ingress pod/tailscale/ingress-0
- expect tailnet:
    devices: !only {ingress-0: {}}
    keysMinted: 1
