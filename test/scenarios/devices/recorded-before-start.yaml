# No Pod spends a key that the status does not show: the syncer that finalizes may know nothing else.
- only offline
- group ingress --replicas=0
- settle
- group ingress --replicas=1
- lag proxygroup
- settle
- expect tailnet:
    keysMinted: 1
    devices: null
- catch up
- expect ready proxygroup/ingress
- lag proxygroup
- delete proxygroup/ingress --cascade=foreground
- settle
- catch up
- expect nothing left
