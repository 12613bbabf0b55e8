# Another controller's class, Gateway and status entries are left alone. A Gateway can change hands.
- core
- gateway-api
- group ingress --router --replicas=1
- gatewayclass tailscale
- gatewayclass other:
    spec: {controllerName: example.com/other}
- gateway theirs:
    spec: {gatewayClassName: other}
- backend web
- route foreign --gateway=theirs
- gateway edge
- route web:
    spec: {parentRefs: [{name: edge}, {name: theirs}]}
- expect ready httproute/web gateway/edge
- patch httproute/web --status:
    status:
      parents:
        - parentRef: {name: theirs}
          controllerName: example.com/other
          conditions: [{type: Accepted, status: "False", reason: Theirs, message: "", lastTransitionTime: "2020-01-01T00:00:00Z"}]
- expect httproute/web:
    status: {parents: [{controllerName: example.com/other, conditions: [{reason: Theirs}]}, {controllerName: tailsyncer.dev/gateway}]}
- stays gateway/theirs:
    metadata: {finalizers: null, labels: null}
    status: {listeners: null}
- stays httproute/foreign:
    status: null
- expect gatewayclass/other:
    status: {supportedFeatures: null}
- expect routepart: !len 1

- gateway edge:
    spec: {gatewayClassName: other}
- expect gateway/edge:
    metadata: {finalizers: null, labels: null, annotations: !only {tailscale.com/hostname: edge}}
    status: {addresses: null, listeners: null, conditions: {Accepted: {status: Unknown}}}
- expect tailnet:
    services: null
- expect httproute/web:
    status: {parents: [{controllerName: example.com/other}]}
- expect gone routepart gatewaynotice

- gateway theirs
- expect ready gateway/theirs httproute/foreign
