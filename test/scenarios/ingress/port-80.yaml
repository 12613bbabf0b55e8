# With port 80 open, a name is served before it has a certificate.
- core
- group ingress
- backend web
- hold certificates
- ingress web:
    metadata: {annotations: {tailscale.com/http-endpoint: enabled}}
- expect ingress/web:
    status: {loadBalancer: {ingress: [{hostname: web.example.ts.net, ports: [{port: 80}]}]}}
- release certificates
- expect ingress/web:
    status: {loadBalancer: {ingress: [{ports: [{port: 443}, {port: 80}]}]}}
- expect tailnet:
    services: {web: {ports: [tcp:443, tcp:80]}}

- ingress web:
    metadata: {annotations: {tailscale.com/http-redirect: "true"}}
- expect proxies ingress:
    serves:
      web:
        Web:
          web.example.ts.net:80:
            Handlers:
              /: !only {Redirect: "301:https://web.example.ts.net$${REQUEST_URI}"}

- ingress web
- expect tailnet:
    services: {web: {ports: [tcp:443]}}
- expect proxies ingress:
    serves: {web: {TCP: !only {"443": {HTTPS: true}}}}
