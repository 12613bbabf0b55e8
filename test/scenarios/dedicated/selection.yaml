# Only our own objects are touched, and under --ungrouped=ignore not even those.
- flags --ungrouped=ignore
- backend web
- ingress web --group=none
- service db --group=none
- ingress theirs --group=none:
    spec: {ingressClassName: nginx}
- service plain --group=none:
    spec: {loadBalancerClass: null}
- snapshot
- settle
- expect unchanged
- expect gone dedicatedproxy

- reconfigure
- expect ready ingress/web dedicatedproxy/ts-db-6485ac45a1
- expect unchanged ingress/theirs service/plain service/web
- expect tailnet:
    devices: !only {web: {id: !capture web}, db: {}}

# Losing the label, as to kubectl replace, and an empty group change nothing.
- expect pod/tailscale/ts-web-ca747290e7-0:
    metadata: {uid: !capture pod}
- label ingress/web tailsyncer.dev/marked-
- expect ingress/web:
    metadata: {labels: {tailsyncer.dev/marked: !not null}}
- ingress blank:
    metadata: {annotations: {tailscale.com/proxy-group: ""}}
- expect ready ingress/blank
- stays pod/tailscale/ts-web-ca747290e7-0:
    metadata: {uid: $pod}
- delete ingress/blank service/db

# Going back to ignore lets go of the object and stops its Pod. That may be a slip, so the device stays.
- expect gone ingress/blank service/db
- reconfigure --ungrouped=ignore
- expect ingress/web:
    metadata: {labels: null, finalizers: null}
    status: {loadBalancer: {ingress: null}}
- expect gone pod
- reconfigure
- expect ready ingress/web
- expect tailnet:
    devices: !only {web: {id: $web}}
