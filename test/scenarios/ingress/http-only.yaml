# A tailnet without HTTPS gets a warning, and can serve plain HTTP.
- tailnet https off
- group ingress
- backend web
- ingress secure
- expect problem ingress/secure HTTPSNotEnabled

- ingress web:
    metadata: {annotations: {tailsyncer.dev/http-only: "true"}}
    spec: {tls: null, rules: [{host: plain}]}
- expect ingress/web:
    status: {loadBalancer: {ingress: [{hostname: plain.example.ts.net, ports: [{port: 80}]}]}}
- expect tailnet:
    services: {plain: {ports: [tcp:80]}}
- stays gone secret/tailscale/plain.example.ts.net
