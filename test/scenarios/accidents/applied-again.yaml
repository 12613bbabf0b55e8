# The certificate of a deleted Ingress waits for its namespace, and for no other.
- core
- group ingress
- backend web
- backend other/web
- ingress web
- expect ready ingress/web
- delete ingress/web
- expect gone ingress/web vipservice/web
- expect tailnet:
    services: null
- expect secret/tailscale/web.example.ts.net:
    metadata: {annotations: {tailsyncer.dev/kept-until: !regexp '^20.*Z$$'}}
- ingress renamed --host=web
- expect ready ingress/renamed
- expect secret/tailscale/web.example.ts.net:
    metadata:
      annotations: {tailsyncer.dev/kept-until: null}
      ownerReferences: [{kind: Namespace}, {kind: VIPService, controller: true}]
- expect tailnet:
    certificates: {web: 1}

- delete ingress/renamed --cascade=foreground
- expect gone vipservice/web
- ingress other/web
- expect problem ingress/other/web HostnameTaken "reserved for its last holder"
- delete configmap --namespace=tailscale --selector=tailsyncer.dev/reserved-names
- expect ready ingress/other/web
- expect tailnet:
    certificates: {web: 2}
