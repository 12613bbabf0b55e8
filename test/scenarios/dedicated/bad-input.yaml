# Bad input gets a reason on the object, and what was served goes on at its backend's present address.
- backend web
- ingress web --group=none:
    metadata: {annotations: {tailscale.com/funnel: "true", tailscale.com/http-endpoint: enabled}}
    spec: {tls: [{hosts: [web, second]}]}
- expect ready ingress/web
- expect problem ingress/web FieldIgnored "a dedicated proxy has one name"
- expect problem ingress/web UnsupportedAnnotation "since those ask for TLS"
- expect tailnet:
    devices: !only {web: {id: !capture device}}

- annotate ingress/web tailscale.com/tags=nonsense
- expect problem ingress/web InvalidIngressConfiguration "tailscale.com/tags"
- stays ready ingress/web
- annotate ingress/web tailscale.com/funnel-
- delete service/web
- expect dedicatedproxy/ts-web-ca747290e7:
    spec: {device: {funnel: null, web: {routes: [{host: null}]}}}
- expect ingress/web:
    status: {loadBalancer: {ingress: null}}
- backend web
- expect service/web:
    spec: {clusterIP: !capture backend}
- expect dedicatedproxy/ts-web-ca747290e7:
    spec: {device: {web: {routes: [{host: $backend}]}}}

- annotate ingress/web tailscale.com/tags- tailscale.com/proxy-class=missing
- expect problem ingress/web ProxyClassNotFound
- stays ready ingress/web
- annotate ingress/web tailscale.com/proxy-class-
- expect tailnet:
    devices: !only {web: {id: $device}}

# The tailnet numbers a name that is in use.
- service db --group=none --host=web
- expect problem service/db HostnameDiffers "web-1"
- expect service/db:
    status: {loadBalancer: {ingress: [{hostname: web-1.example.ts.net}, {}]}}

- egress out --group=none --ip=nonsense
- service headless --group=none:
    metadata: {annotations: {tailscale.com/expose: "true"}}
    spec: {type: ClusterIP, loadBalancerClass: null, clusterIP: None}
- expect problem service/out ProxyInvalid "must be an IP address"
- expect problem service/headless ProxyInvalid "headless"
- stays dedicatedproxy: !len 2
- egress out --group=none --ip=192.0.2.1
- expect problem service/out RoutesNotAccepted

- tailnet https off
- ingress plain --group=none
- expect problem ingress/plain HTTPSNotEnabled
