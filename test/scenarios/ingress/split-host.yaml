# Ingresses of one namespace share a host, and none of them is needed for the name to stay.
- core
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
- expect proxies ingress:
    advertises: [shop]
    serves: {shop: {Web: {"shop.example.ts.net:443": {Handlers: {/: {Proxy: "http://$ui:80/"}, /api: {Proxy: "http://$api:80/api"}}}}}}
- expect tailnet:
    services: !only {shop: {addrs: !capture addresses}}
- expect vipservice/shop: {metadata: {uid: !capture record}}
- expect ingress:
    - metadata: {annotations: !lacks [tailsyncer.dev/status]}
    - metadata: {annotations: !lacks [tailsyncer.dev/status]}

# Of two rules for one path, the older Ingress wins.
- ingress c-late --host=shop:
    spec:
      defaultBackend: null
      rules: [{http: {paths: [{path: /api, pathType: Prefix, backend: {service: {name: ui, port: {number: 80}}}}, {path: /late, pathType: Prefix, backend: {service: {name: ui, port: {number: 80}}}}]}}]
- expect problem ingress/c-late PathTaken "Ingress default/b-api"
- expect vipservice/shop:
    spec: {phase: Bound, offer: {web: {routes: [{mount: /, host: $ui}, {mount: /api, host: $api}, {mount: /late, host: $ui}]}}}
- ingress c-late --host=shop:
    spec:
      defaultBackend: null
      rules: [{http: {paths: [{path: /api, pathType: Prefix, backend: {service: {name: ui, port: {number: 80}}}}]}}]
- expect problem ingress/c-late HostnameTaken "every path"
- delete ingress/c-late

# Namespaces never merge.
- backend other/ui
- ingress other/docs --host=shop:
    spec:
      defaultBackend: null
      rules: [{http: {paths: [{path: /docs, pathType: Prefix, backend: {service: {name: ui, port: {number: 80}}}}]}}]
- expect problem ingress/other/docs HostnameTaken
- delete ingress/other/docs
- expect vipservice/shop:
    spec: {phase: Bound, offer: {web: {routes: [{mount: /, host: $ui}, {mount: /api, host: $api}]}}}

# The holder's deletion ends when its paths have gone, and the name never drains.
- expect configmap --namespace=tailscale --selector=tailsyncer.dev/reserved-names: null
- delete ingress/a-ui
- expect gone ingress/a-ui
- stays vipservice/shop:
    metadata: {uid: $record}
    spec: {phase: Bound, holder: {name: b-api}, parts: null, offer: {web: {routes: [{mount: /api}]}}}
- expect configmap --namespace=tailscale --selector=tailsyncer.dev/reserved-names: null
- expect ready ingress/b-api
- expect tailnet:
    services: {shop: {addrs: $addresses}}
    certificates: {shop: 1}
