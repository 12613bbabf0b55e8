# The paths of an Ingress that asks for a login get an error, and never reach another Ingress's "/".
- core
- group ingress
- backend ui
- backend api
- expect service/ui: {spec: {clusterIP: !capture ui}}
- expect service/api: {spec: {clusterIP: !capture api}}
- ingress admin --host=shop:
    metadata: {annotations: {nginx.ingress.kubernetes.io/auth-url: "https://login.example.com"}}
    spec:
      defaultBackend: null
      rules: [{http: {paths: [{path: /admin, pathType: Prefix, backend: {service: {name: api, port: {number: 80}}}}]}}]
- expect problem ingress/admin UnsupportedProtection
- stays gone vipservice/shop

- ingress ui --host=shop --backend=ui
- expect ready ingress/ui
- expect vipservice/shop:
    spec: {phase: Bound, offer: {web: {routes: [{mount: /, host: $ui}, {mount: /admin, host: null}]}}}
- expect ingress/admin: {status: {loadBalancer: {ingress: null}}}

# The same when the login is added to an Ingress that is being served.
- annotate ingress/admin nginx.ingress.kubernetes.io/auth-url-
- expect vipservice/shop:
    spec: {phase: Bound, offer: {web: {routes: [{mount: /, host: $ui}, {mount: /admin, host: $api}]}}}
- annotate ingress/ui nginx.ingress.kubernetes.io/auth-url=https://login.example.com
- expect vipservice/shop:
    spec: {phase: Bound, offer: {web: {routes: [{mount: /, host: null}, {mount: /admin, host: $api}]}}}
- expect ready ingress/admin

# Another namespace closes nothing.
- backend other/api
- ingress other/admin --host=shop:
    metadata: {annotations: {nginx.ingress.kubernetes.io/auth-url: "https://login.example.com"}}
    spec:
      defaultBackend: null
      rules: [{http: {paths: [{path: /admin/more, pathType: Prefix, backend: {service: {name: api, port: {number: 80}}}}]}}]
- expect problem ingress/other/admin UnsupportedProtection
- delete ingress/ui
- expect vipservice/shop:
    spec: {phase: Bound, offer: {web: {routes: [{mount: /admin, host: $api}]}}}
- wait drift
- stays
