# Without the annotation, nothing of ours stays on an object.
- core
- flags --ungrouped=ignore
- group ingress
- backend web
- ingress web
- service db
- expect ready ingress/web service/db
- annotate ingress/web tailscale.com/proxy-group-
- annotate service/db tailscale.com/proxy-group-
- expect ingress/web:
    metadata: {finalizers: null, annotations: null, labels: null}
    status: {loadBalancer: {ingress: null}}
- expect service/db:
    metadata: {finalizers: null}
    status: {loadBalancer: {ingress: null}, conditions: null}
- expect tailnet:
    services: null
- expect gone exposure vipservice

# An empty annotation claims nothing either.
- annotate ingress/web tailscale.com/proxy-group=
- stays gone exposure
- expect ingress/web:
    metadata: {finalizers: null, labels: null}
