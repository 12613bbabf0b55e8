# Domains with one first label share a Tailscale Service, and each gets only the paths of the Ingresses that name it.
- flags --allow-own-certificates
- group ingress --router
- backend web
- backend api
- expect service/web: {spec: {clusterIP: !capture web}}
- expect service/api: {spec: {clusterIP: !capture api}}
- certificate tls wiki.example.com wiki.example.org
- ingress a-com:
    spec: {tls: [{hosts: [wiki.example.com], secretName: tls}]}
- expect ready ingress/a-com
- ingress b-api:
    spec:
      tls: null
      defaultBackend: null
      rules: [{host: wiki.example.com, http: {paths: [{path: /api, pathType: Prefix, backend: {service: {name: api, port: {number: 80}}}}]}}]
- ingress c-org --backend=api:
    spec: {tls: [{hosts: [wiki.example.org], secretName: tls}]}
- expect router ingress:
    wiki:
      "443":
        listeners: !only
          wiki.example.com: {rules: [{match: {path: /api}, backends: [{host: $api}]}, {match: {path: /}, backends: [{host: $web}]}]}
          wiki.example.org: {rules: [{match: {path: /}, backends: [{host: $api}]}]}
          wiki.example.ts.net: {rules: [{match: {path: /api}}, {match: {path: /}, backends: [{host: $web}]}]}
- expect problem ingress/c-org DomainsShareName wiki.example.org
- expect ingress/b-api:
    metadata: {annotations: {tailsyncer.dev/status: null}}
    status: {loadBalancer: {ingress: [{ip: !not null}, {}]}}

# A path that asks for a login is closed under every domain.
- annotate ingress/b-api nginx.ingress.kubernetes.io/auth-url=https://login.example.com
- expect router ingress:
    wiki: {"443": {listeners: {wiki.example.com: {rules: [{match: {path: /api}, backends: null}, {backends: [{host: $web}]}]}}}}

# The label is one namespace's.
- backend other/web
- ingress other/net:
    spec: {tls: [{hosts: [wiki.example.net], secretName: tls}]}
- expect problem ingress/other/net HostnameTaken

# Within one Ingress, the hosts collide only where there is no router.
- certificate shop-tls shop.example.com shop.example.org
- ingress shop:
    spec:
      tls: [{hosts: [shop.example.com, shop.example.org], secretName: shop-tls}]
      defaultBackend: null
      rules:
        - {host: shop.example.com, http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}}
        - {host: shop.example.org, http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: api, port: {number: 80}}}}]}}
- expect router ingress:
    shop:
      "443":
        listeners:
          shop.example.com: {rules: [{backends: [{host: $web}]}]}
          shop.example.org: {rules: [{backends: [{host: $api}]}]}
          shop.example.ts.net: {rules: [{backends: [{host: $web}]}]}
- expect ingress/shop: {metadata: {annotations: {tailsyncer.dev/status: null}}, status: {loadBalancer: {ingress: !len 2}}}
- annotate proxygroup/ingress tailsyncer.dev/router-
- expect problem ingress/shop HostCollision
- expect problem ingress/c-org HostnameTaken
- expect ingress/a-com: {status: {loadBalancer: {ingress: [{hostname: wiki.example.ts.net}]}}}
