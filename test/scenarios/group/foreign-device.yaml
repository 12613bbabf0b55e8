# A device ID comes from a Secret that the proxy writes, so it is checked before it is deleted.
- tailnet add-device laptop tag:k8s
- expect tailnet:
    devices: {laptop: {id: !capture laptop}}
- group ingress --replicas=1
- expect ready proxygroup/ingress

- freeze ingress-0
- patch secret/tailscale/ingress-0:
    stringData: {device_id: $laptop}
- expect proxygroup/ingress:
    status: {identities: !contains [{deviceID: $laptop}]}
- delete proxygroup/ingress
- expect pod/tailscale/ingress-0:
    metadata: {deletionTimestamp: !not null}
- thaw ingress-0
- expect gone proxygroup/ingress
- expect tailnet:
    devices: !only {laptop: {}}
