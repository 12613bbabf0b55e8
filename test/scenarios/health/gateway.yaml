# Flux waits for what a Gateway or a route lacks, and fails one that is wrong.
- only offline
- gateway-api
- never Failed
- route web
- gateway edge
- expect health InProgress gateway/edge
- gatewayclass tailscale
- settle
- stays health InProgress gateway/edge
- group ingress --router --replicas=1
- expect health Current gateway/edge
- expect health InProgress httproute/web
- backend web
- expect health Current httproute/web

- never Current httproute/web
- patch httproute/web:
    spec: {rules: [{backendRefs: [{name: web, port: 81}]}]}
- expect health Failed httproute/web
- patch httproute/web:
    spec: {parentRefs: [{name: edge, sectionName: https}]}
- expect health Failed httproute/web

- never Current gateway/edge
- patch gateway/edge:
    spec: {listeners: [{name: http, port: 80, protocol: HTTP}, {name: db, port: 5432, protocol: TCP}]}
- expect health Failed gateway/edge
