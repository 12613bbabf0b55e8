# A Gateway is one Tailscale Service. Routes come and go, and its deletion waits for the release.
- core
- gateway-api
- group ingress --router --replicas=1
- gatewayclass tailscale
- gateway edge
- expect gatewayclass/tailscale:
    status: {conditions: {Accepted: {status: "True"}}, supportedFeatures: !contains [{name: HTTPRoute}, {name: GRPCRoute}]}
- expect ready gateway/edge
- expect tailnet:
    services: !only {edge: {ports: [tcp:80], addrs: [!capture v4, !capture v6]}}
- expect gateway/edge:
    status:
      addresses: [{type: IPAddress, value: $v4}, {type: IPAddress, value: $v6}]
      listeners: {http: {attachedRoutes: 0, conditions: {Programmed: {status: "True"}, ResolvedRefs: {status: "True"}}}}

- backend web
- backend api
- route web
- expect ready httproute/web
- settle
- snapshot
- route api --path=/api --backend=api
- expect ready httproute/api
- expect service/api:
    spec: {clusterIP: !capture api}
- expect service/web:
    spec: {clusterIP: !capture web}
- expect router ingress:
    edge:
      "80":
        listeners:
          "*":
            rules:
              - {match: {path: /api}, backends: [{host: $api, port: 80, weight: 1}]}
              - {match: {path: /}, backends: [{host: $web}]}
- expect gateway/edge:
    status: {listeners: {http: {attachedRoutes: 2}}}
- expect unchanged httproute/web gatewaynotice
- expect httproute/web:
    metadata: {finalizers: null, labels: null}

- delete httproute/api
- expect router ingress:
    edge: {"80": {listeners: {"*": {rules: [{match: {path: /}}]}}}}

- tailnet fail server-error delete_service
- delete gateway/edge
- expect problem gateway/edge TailscaleAPIUnavailable "cannot be released yet"
- tailnet recover
- expect gone gateway/edge
- expect tailnet:
    services: null
- expect httproute/web:
    status: {parents: null}
- expect gone routepart
