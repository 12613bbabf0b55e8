# Nothing is served without its match, its filter or its protection.
- gateway-api
- group ingress --router --replicas=1
- gatewayclass tailscale
- gateway edge
- backend web
- route web:
    spec:
      rules:
        - matches: [{path: {value: /mirrored}}]
          filters: [{type: RequestMirror, requestMirror: {backendRef: {name: web, port: 80}}}]
          backendRefs: [{name: web, port: 80}]
        - backendRefs: [{name: web, port: 80}]
- route pattern:
    spec:
      rules:
        - matches: [{path: {value: /plain}}, {path: {value: /p}, headers: [{type: RegularExpression, name: X-A, value: a.*}]}]
          backendRefs: [{name: web, port: 80}]
- route login --path=/private:
    metadata: {annotations: {nginx.ingress.kubernetes.io/auth-url: "https://login.example.com"}}
- expect httproute/web:
    status:
      parents:
        - conditions:
            Accepted: {status: "True"}
            PartiallyInvalid: {status: "True", reason: UnsupportedValue, message: !regexp '^Dropped Rule .*RequestMirror'}
- expect problem httproute/pattern UnsupportedValue "headers has the type RegularExpression"
- expect problem httproute/login UnsupportedProtection auth-url
- expect service/web:
    spec: {clusterIP: !capture web}
- expect router ingress:
    edge:
      "80":
        listeners:
          "*":
            rules:
              - {match: {path: /mirrored}, backends: null, filters: null}
              - {match: {path: /private}, backends: null}
              - {match: {path: /}, backends: [{host: $web}]}
- expect gateway/edge:
    status: {listeners: {http: {attachedRoutes: 1}}}

- route web:
    metadata: {annotations: {tailscale.com/tags: tag:mine}}
- expect httproute/web:
    status: {parents: [{conditions: {Accepted: {status: "True", message: !contains "set it on the Gateway"}, PartiallyInvalid: null}}]}

- expect tailnet:
    services: {edge: {addrs: !capture address}}
- gateway edge:
    spec: {tls: {frontend: {default: {validation: {caCertificateRefs: [{group: "", kind: ConfigMap, name: ca}]}}}}}
- expect problem gateway/edge UnsupportedProtection "client certificates"
- expect proxies ingress:
    advertises: null
- gateway edge
- expect ready gateway/edge
- expect tailnet:
    services: {edge: {addrs: $address}}
