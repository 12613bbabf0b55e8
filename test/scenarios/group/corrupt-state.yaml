# A corrupt state Secret affects only its replica.
- group ingress
- backend web
- ingress web
- service db
- expect ready ingress/web service/db proxygroup/ingress
- expect tailnet:
    devices: {ingress-1: {id: !capture device}}

- freeze ingress-1
- patch secret/tailscale/ingress-1:
    stringData:
      _current-profile: "profile-../"
      _profiles: "{"
      device_id: ../../tailnet
      device_fqdn: not a name
      device_ips: "[1, 2"
      ingress-config.json: "[[[["
- expect problem proxygroup/ingress ProxyGroupCreating ingress-1
- expect proxygroup/ingress:
    status: {conditions: {ProxyGroupAvailable: {status: "True"}}}

# The other replica keeps its names and takes new ones, and no device is deleted.
- ingress new
- expect ready ingress/web ingress/new
- expect proxy ingress-0:
    advertises: [db, new, web]
- expect service/db:
    status:
      loadBalancer: {ingress: !not null}
      conditions: {TailscaleIngressSvcConfigured: {message: !contains 1/2}}
- stays tailnet:
    services: !only {db: {}, new: {}, web: {}}
    devices: {ingress-1: {id: $device}}
