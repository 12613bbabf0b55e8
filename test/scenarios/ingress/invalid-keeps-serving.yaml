# An invalid edit adds nothing, and still takes away what it takes away. A name that it stops keeps its address.
- core
- group ingress --replicas=1
- backend web
- backend admin
- ingress web:
    metadata: {annotations: {tailscale.com/http-endpoint: enabled}}
    spec:
      tls: [{hosts: [web, old]}]
      rules:
        - http:
            paths:
              - {path: /admin, pathType: Prefix, backend: {service: {name: admin, port: {number: 80}}}}
              - {path: /api, pathType: Prefix, backend: {service: {name: admin, port: {number: 80}}}}
- expect proxies ingress: {advertises: [old, web]}
- expect tailnet:
    services: {web: {addrs: !capture web}, old: {addrs: !capture old}}
    certificates: {web: 1, old: 1}

- ingress web:
    metadata: {annotations: {tailscale.com/tags: nonsense}}
    spec:
      tls: [{hosts: [web, new]}]
      rules:
        - http:
            paths:
              - {path: /api, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}
              - {path: /added, pathType: Prefix, backend: {service: {name: admin, port: {number: 80}}}}
- expect problem ingress/web InvalidIngressConfiguration tailscale.com/tags
- expect proxies ingress:
    advertises: [web]
    serves: !only {web: {Web: !only {"web.example.ts.net:443": {Handlers: !only {/: {Proxy: !not null}, /api: {Proxy: null}}}}}}
- stays ready ingress/web

- ingress web --host=*.example.com
- expect problem ingress/web InvalidIngressConfiguration "spec.tls[0].hosts[0]"
- expect proxies ingress: {advertises: null, serves: null}
- stays tailnet:
    services: !only {web: {addrs: $web}, old: {addrs: $old}}

# A valid edit is final.
- ingress web
- expect ready ingress/web
- expect tailnet:
    services: !only {web: {addrs: $web}}
    certificates: {web: 1}
