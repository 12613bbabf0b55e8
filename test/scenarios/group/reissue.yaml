# A replica whose login fails gets a new key, and its old device is deleted.
- core

- group ingress --replicas=1
- expect ready proxygroup/ingress
- expect tailnet:
    devices: {ingress-0: {id: !capture old}}

- reissue ingress-0
- expect proxygroup/ingress:
    status:
      conditions: {Ready: {status: "True"}}
      identities: [{deviceID: !not $old}]
- expect tailnet:
    devices: !only {ingress-0: {id: !not $old}}
    keysMinted: 2

# The next key has to wait its turn.
- reissue ingress-0
- expect problem proxygroup/ingress ProxyGroupCreating "waiting for a new auth key"
- settle
- expect tailnet:
    keysMinted: 2
- expect ready proxygroup/ingress
- expect tailnet:
    devices: !len 1
    keysMinted: 3
    liveKeys: 0
