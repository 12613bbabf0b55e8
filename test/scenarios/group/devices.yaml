# No device that was seen is leaked.
- core

- group ingress --replicas=3
- expect proxygroup/ingress:
    status: {identities: !len 3}

# A device that is already deleted holds nothing up.
- tailnet delete-device ingress-2
- group ingress --replicas=2
- expect gone secret/tailscale/ingress-2

# A lost state Secret: the device stays while its Pod runs, and goes before the next Pod gets a key.
- expect tailnet:
    devices: {ingress-1: {id: !capture lost}}
- freeze ingress-1
- delete secret/tailscale/ingress-1
- expect problem proxygroup/ingress ProxyGroupCreating "has lost its state Secret"
- expect proxy ingress-1:
    config: {AuthKey: null}
- expect tailnet:
    devices: {ingress-1: {id: $lost}}
- delete pod/tailscale/ingress-1 --force
- thaw ingress-1
- expect proxygroup/ingress:
    status:
      conditions: {Ready: {status: "True"}}
      identities: [{replica: 0}, {replica: 1, deviceID: !not $lost}]
- expect tailnet:
    devices: !only {ingress-0: {}, ingress-1: {}}

# Foreground deletion removes the state Secrets before the devices can be deleted.
- freeze ingress-0
- delete proxygroup/ingress --cascade=foreground
- expect gone secret/tailscale/ingress-0
- expect problem proxygroup/ingress ProxyGroupDeleting "waiting for Pod tailscale/ingress-0"
- expect tailnet:
    devices: {ingress-0: {}}
- thaw ingress-0
- expect nothing left
