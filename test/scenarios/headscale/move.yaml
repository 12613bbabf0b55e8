# A device is not given up for a group that can never serve its name.
- only offline
- tailnet headscale
- group ingress
- service db --group=none
- expect ready service/db proxygroup/ingress
- expect tailnet:
    devices: {db: {id: !capture device}}
- annotate service/db tailscale.com/proxy-group=ingress
- expect problem service/db TailscaleServicesNotOffered
- stays tailnet:
    devices: {db: {id: $device}}
- expect ready dedicatedproxy
- annotate service/db tailscale.com/proxy-group-
- expect ready service/db
- stays tailnet:
    devices: {db: {id: $device}}
