# A hostname that no usable rule is for is not advertised, and says so. Its neighbour is served.
- group ingress
- backend web
- ingress web:
    spec:
      defaultBackend: null
      tls: [{hosts: [web, bare]}]
      rules:
        - host: web
          http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}
- expect problem ingress/web NoUsableRoute '"bare"'
- expect events ingress/web: !contains [{type: Warning, reason: NoUsableRoute}]
- expect exposure: !contains [{spec: {offer: {hostname: bare}}, conditions: [{reason: NoUsableRoute}]}]
- expect vipservice/bare:
    status: {conditions: {Ready: {status: "False", reason: NoUsableRoute}}}
- expect proxies ingress:
    advertises: [web]
- expect ingress/web:
    status: {loadBalancer: {ingress: [{hostname: web.example.ts.net}]}}
