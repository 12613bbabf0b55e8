# On a tailnet without certificates, a device serves as plain HTTP what does not ask for TLS, and nothing else.
- tailnet https off
- backend web
- ingress web --group=none:
    spec: {tls: null}
- expect ingress/web: &plain
    metadata: {annotations: !lacks tailsyncer.dev/status}
    status: {loadBalancer: {ingress: [{hostname: default-web-ingress.example.ts.net, ports: [{port: 80}]}]}}
- expect dedicatedproxy: [{metadata: {name: !capture proxy}}]
- expect proxy $proxy-0: &port80
    ports: !only {"80": {HTTP: true}}

# A new Pod starts with the same config.
- snapshot
- delete pod/tailscale/$proxy-0
- settle
- expect ingress/web: *plain
- expect unchanged secret/tailscale/$proxy-0-config

# The proxy would pass over a config with HTTPS and keep port 80 open, so it is given one with no port.
- annotate ingress/web nginx.ingress.kubernetes.io/force-ssl-redirect=true
- expect problem ingress/web HTTPSNotEnabled "asks for TLS"
- expect proxy $proxy-0: &closed
    ports: null
- annotate ingress/web nginx.ingress.kubernetes.io/force-ssl-redirect- tailscale.com/funnel=true tailsyncer.dev/http-only=true
- expect problem ingress/web HTTPSNotEnabled "which Funnel needs"
- stays proxy $proxy-0: *closed
- annotate ingress/web tailscale.com/funnel- tailsyncer.dev/http-only-
- expect ingress/web: *plain
- ingress web --group=none
- expect problem ingress/web HTTPSNotEnabled "asks for TLS"
- expect proxy $proxy-0: *closed
- expect ingress/web:
    status: {loadBalancer: {ingress: null}}

# Port 80 can be asked for beside TLS.
- annotate ingress/web tailscale.com/http-endpoint=enabled
- expect problem ingress/web HTTPSNotEnabled "only port 80"
- expect proxy $proxy-0: *port80

# HTTPS comes with no restart once the tailnet has it.
- tailnet https on
- expect ingress/web:
    metadata: {annotations: !lacks tailsyncer.dev/status}
    status: {loadBalancer: {ingress: [{hostname: web.example.ts.net, ports: [{port: 443}, {port: 80}]}]}}

# An Ingress that is HTTP only is named by its rules.
- ingress web --group=none:
    metadata: {annotations: {tailsyncer.dev/http-only: "true"}}
    spec: {tls: null, rules: [{host: wiki}]}
- expect ingress/web:
    status: {loadBalancer: {ingress: [{hostname: wiki.example.ts.net, ports: [{port: 80}]}]}}
- expect proxy $proxy-0: *port80
