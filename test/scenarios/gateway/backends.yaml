# A backend that is missing, forbidden or leads anywhere keeps its share of the requests, and has no address.
- core
- gateway-api
- group ingress --router --replicas=1
- gatewayclass tailscale
- gateway edge
- backend data/db
- route web:
    spec: {rules: [{backendRefs: [{namespace: data, name: db, port: 80}]}]}
- expect problem httproute/web RefNotPermitted "Service data/db"
- expect router ingress:
    edge: {"80": {listeners: {"*": {rules: [{backends: [{host: null, weight: 1}]}]}}}}

- apply:
    kind: ReferenceGrant
    metadata: {namespace: data, name: routes}
    spec:
      from: [{group: gateway.networking.k8s.io, kind: HTTPRoute, namespace: default}]
      to: [{group: "", kind: Service, name: db}]
- expect ready httproute/web
- expect service/data/db:
    spec: {clusterIP: !capture db}
- expect router ingress:
    edge: {"80": {listeners: {"*": {rules: [{backends: [{host: $db}]}]}}}}
- delete referencegrant/data/routes
- expect problem httproute/web RefNotPermitted
- expect router ingress:
    edge: {"80": {listeners: {"*": {rules: [{backends: [{host: null}]}]}}}}

- backend web
- route web
- expect ready httproute/web
- delete service/web
- expect problem httproute/web BackendNotFound "there is no Service default/web"
- expect router ingress:
    edge: {"80": {listeners: {"*": {rules: [{backends: [{host: null}]}]}}}}

- apply: {kind: Service, metadata: {name: web}, spec: {type: ExternalName, externalName: localhost, ports: [{port: 80}]}}
- expect problem httproute/web InvalidKind ExternalName
- backend named:
    spec: {clusterIP: None, ports: [{name: http, port: 80, targetPort: http}]}
- route web --backend=named
- expect problem httproute/web BackendNotFound "named targetPort"
- route web:
    spec: {rules: [{backendRefs: [{group: example.com, kind: Bucket, name: web}]}]}
- expect problem httproute/web InvalidKind
- expect router ingress:
    edge: {"80": {listeners: {"*": {rules: [{backends: [{host: null}]}]}}}}
