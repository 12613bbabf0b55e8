# kubectl replace takes the annotation and the finalizer in one write. The claim goes all the same.
- core
- flags --ungrouped=ignore
- group ingress
- group egress
- backend web
- ingress web
- service db
- egress far --committed
- expect ready ingress/web service/db service/far
- ingress late --host=web
- expect problem ingress/late HostnameTaken

- patch ingress/late: &replaced
    metadata: {annotations: null, finalizers: null}
- expect exposure: !len 3
- patch ingress/web: *replaced
- patch service/db: *replaced
- expect ingress/web: &bare
    metadata: {annotations: null, finalizers: null}
    status: {loadBalancer: {ingress: null}, conditions: null}
- expect tailnet:
    services: null
- expect service/db: *bare
- expect ingress/late: *bare

# Also while nobody is looking.
- stop
- patch service/far: *replaced
- start
- expect gone exposure vipservice egressroute
- expect service/far: *bare
