# A listener has the name's ts.net certificate, or a Secret that it may use. The copy goes with the grant.
- gateway-api
- flags --allow-own-certificates
- group ingress --router --replicas=1
- gatewayclass tailscale
- gateway edge:
    spec:
      listeners:
        - {name: tailnet, port: 443, protocol: HTTPS}
        - {name: own, port: 443, protocol: HTTPS, hostname: wiki.example.com, tls: {certificateRefs: [{namespace: certs, name: wiki}]}}
- backend web
- route web
- expect ready gateway/edge
- expect gateway/edge:
    status:
      listeners:
        tailnet: {conditions: {Programmed: {status: "True"}}}
        own: {attachedRoutes: 1, conditions: {ResolvedRefs: {reason: RefNotPermitted}, Programmed: {status: "False"}}}
- expect router ingress:
    edge: {"443": {listeners: {wiki.example.com: {rules: null}, "*": {certificates: !len 1, rules: !len 1}}}}

- apply:
    kind: ReferenceGrant
    metadata: {namespace: certs, name: gateways}
    spec:
      from: [{group: gateway.networking.k8s.io, kind: Gateway, namespace: default}]
      to: [{group: "", kind: Secret}]
- expect gateway/edge:
    status: {listeners: {own: {conditions: {ResolvedRefs: {reason: InvalidCertificateRef}, Programmed: {status: "False"}}}}}
- certificate certs/wiki wiki.example.com
- expect gateway/edge:
    status: {listeners: {own: {conditions: {ResolvedRefs: {status: "True"}, Programmed: {status: "True"}}}}}
- expect router ingress:
    certificates: 2
    edge: {"443": {listeners: {wiki.example.com: {certificates: [{hosts: [wiki.example.com]}], rules: !len 1}}}}

- delete referencegrant/certs/gateways
- expect problem gateway/edge RefNotPermitted
- expect router ingress:
    certificates: 1
    edge: {"443": {listeners: {wiki.example.com: {rules: null}, "*": {rules: !len 1}}}}
