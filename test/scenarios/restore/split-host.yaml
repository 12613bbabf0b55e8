# A host that several Ingresses share keeps its address whichever of them is restored first.
- group ingress
- backend ui
- backend api
- expect service/ui: {spec: {clusterIP: !capture ui}}
- expect service/api: {spec: {clusterIP: !capture api}}
- ingress a-ui --host=shop --backend=ui
- ingress b-api --host=shop:
    spec:
      defaultBackend: null
      rules: [{http: {paths: [{path: /api, pathType: Prefix, backend: {service: {name: api, port: {number: 80}}}}]}}]
- expect ready ingress/a-ui ingress/b-api
- expect tailnet: {services: {shop: {addrs: !capture addresses}}}
- settle
- backup
- lose cluster
- reconfigure --lost-clusters=$us
- restore vipservice ingress/b-api
- restore
- expect ready ingress/a-ui ingress/b-api
- expect vipservice/shop: {spec: {parts: !len 2}}
- expect tailnet:
    services: {shop: {addrs: $addresses}}
    certificates: {shop: 1}
