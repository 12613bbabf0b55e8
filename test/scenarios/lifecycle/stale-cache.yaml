# What Metacontroller's caches have yet to show is not lost.
- only offline
- flags --ungrouped=ignore
- group ingress
- backend web
- expect ready proxygroup/ingress

# Objects lose their annotation before their claims have been seen.
- lag exposure
- ingress web
- service db
- expect exposures: !len 2
- annotate ingress/web tailscale.com/proxy-group-
- annotate service/db tailscale.com/proxy-group-
- wait 40s
- catch up
- expect ingress/web:
    metadata: {finalizers: null, annotations: null}
- expect service/db:
    metadata: {finalizers: null}
- expect gone exposure vipservice
- expect tailnet:
    services: null

# A certificate comes and goes unseen, and the status that says so is slow to show.
- hold certificates
- ingress web
- expect proxy ingress-0:
    serves: {web: {}}
- stop
- release certificates
- expect tailnet:
    certificates: {web: 1}
- delete secret/tailscale/web.example.ts.net
- start
- lag vipservice
- settle
- catch up
- expect ready ingress/web

# A device is recorded, and its state Secret goes before that record shows.
- group spare --replicas=1
- hold pods
- expect pod/tailscale/spare-0: {}
- lag proxygroup
- release pods
- expect proxygroup/spare:
    status: {identities: !len 1}
- delete proxygroup/spare --cascade=foreground
- settle
- catch up
- expect gone proxygroup/spare
- expect tailnet:
    devices: !only {ingress-0: {}, ingress-1: {}}
