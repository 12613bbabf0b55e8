# Port 80 does for an own domain what it does for the name on the tailnet. Plain HTTP needs no certificate.
- flags --allow-own-certificates
- group ingress --router
- backend web
- certificate wiki-tls wiki.example.com
- ingress wiki:
    metadata: {annotations: {tailscale.com/http-redirect: "true"}}
    spec: {tls: [{hosts: [wiki.example.com], secretName: wiki-tls}]}
- ingress plain:
    metadata: {annotations: {tailsyncer.dev/http-only: "true"}}
    spec:
      tls: null
      rules:
        - host: plain.example.com
          http:
            paths:
              - {path: /a b, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}
              - {path: /a b, pathType: Exact, backend: {service: {name: missing, port: {number: 80}}}}
- expect router ingress:
    wiki:
      "443": {listeners: !only {wiki.example.com: {}, wiki.example.ts.net: {}}}
      "80":
        tls: false
        listeners: !only
          wiki.example.com: {rules: [{backends: null, filters: [{redirect: {scheme: https, hostname: wiki.example.com, status: 301}}]}]}
          wiki.example.ts.net: {rules: [{filters: [{redirect: {hostname: wiki.example.ts.net}}]}]}
          wiki: {rules: [{filters: [{redirect: {hostname: wiki.example.ts.net}}]}]}
    plain: !only
      "80":
        listeners: !only
          plain.example.com:
            rules:
              - {match: {path: /a%20b, exact: true}, backends: null}
              - {match: {path: /a%20b, exact: null}, backends: !len 1}
              - {match: {path: /}, backends: !len 1}
          plain.example.ts.net: {rules: !len 3}
          plain: {rules: !len 3}
- expect ingress/wiki: {status: {loadBalancer: {ingress: [{ports: [{port: 443}, {port: 80}]}, {}]}}}
- expect ingress/plain: {status: {loadBalancer: {ingress: [{ip: !not null, ports: [{port: 80}]}, {}]}}}
- expect tailnet:
    certificates: {wiki: 1, plain: null}
