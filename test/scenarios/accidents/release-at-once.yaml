# Deleting a kept certificate releases it, so the next Ingress orders another.
- group ingress
- backend web
- ingress web
- expect ready ingress/web
- delete ingress/web
- expect secret/tailscale/web.example.ts.net:
    metadata: {annotations: {tailsyncer.dev/kept-until: !not null}}
- settle
- delete secret/tailscale/web.example.ts.net
- stays gone secret/tailscale/web.example.ts.net
- ingress web
- expect ready ingress/web
- expect tailnet:
    certificates: {web: 2}
