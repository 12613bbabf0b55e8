# A proxy that starts while the control server is out of reach stays the same device.
- group ingress --replicas=1
- backend web
- ingress web
- expect ready ingress/web
- expect tailnet:
    devices: {ingress-0: {id: !capture device}}

- cut off ingress-0
- delete pod/tailscale/ingress-0
- expect problem proxygroup/ingress ProxyGroupCreating "could not reach the control server, and keeps its device"
- reconnect ingress-0
- expect ready proxygroup/ingress ingress/web

# Its request for a key is never withdrawn, and is not answered at a later start either.
- expect proxy ingress-0:
    state: !contains reissue_authkey
- delete pod/tailscale/ingress-0
- settle
- expect ready proxygroup/ingress ingress/web
- expect tailnet:
    devices: !only {ingress-0: {id: $device}}
    keysMinted: 1
