# What is kept is released when its time is up, though nobody remembers it.
- flags --address-retention=3s --certificate-retention=3s
- group ingress
- backend web
- ingress web
- expect ready ingress/web
- apply:
    kind: ExposurePolicy
    metadata: {name: meant}
    spec: {namespaces: [default], hostnames: []}
- expect vipservice/web:
    spec: {keepSeconds: 3}
- restart
- expect tailnet:
    services: null
- restart
- expect gone secret/tailscale/web.example.ts.net
