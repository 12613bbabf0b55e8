# While a group is being taken over, it serves exactly what it served.
- group ingress --replicas=1
- backend web
- ingress web
- expect ready ingress/web

- annotate proxygroup/ingress tailsyncer.dev/taking-over=true
- snapshot
- ingress other
- expect role/tailscale/ingress:
    rules: !contains [{resourceNames: !contains other.example.ts.net}]
- expect unchanged configmap/tailscale/ingress-ingress-config secret/tailscale/ingress-0-config pod/tailscale/ingress-0

- annotate proxygroup/ingress tailsyncer.dev/taking-over-
- expect proxies ingress:
    advertises: [other, web]
