# Each listener takes only the routes that it allows, and a bad one harms only itself.
- gateway-api
- group ingress --router --replicas=1
- gatewayclass tailscale
- gateway edge:
    spec:
      listeners:
        - {name: own, port: 80, protocol: HTTP}
        - name: teams
          port: 80
          protocol: HTTP
          hostname: "*.example.com"
          allowedRoutes:
            namespaces: {from: Selector, selector: {matchLabels: {team: "yes"}}}
            kinds: [{kind: HTTPRoute}, {kind: TCPRoute}]
        - {name: tcp, port: 5432, protocol: TCP}
        - {name: plain, port: 8080, protocol: HTTP}
        - {name: secure, port: 8080, protocol: HTTPS}
- expect ready gateway/edge
- expect gateway/edge:
    status:
      conditions: {Accepted: {reason: ListenersNotValid}}
      listeners:
        teams: {supportedKinds: [{kind: HTTPRoute}], conditions: {ResolvedRefs: {reason: InvalidRouteKinds}, Programmed: {status: "True"}}}
        tcp: {supportedKinds: null, conditions: {Accepted: {status: "False", reason: UnsupportedProtocol}}}
        plain: {conditions: {Conflicted: {status: "True", reason: ProtocolConflict}, Programmed: {status: "False"}}}
        secure: {conditions: {Conflicted: {status: "True"}}}
- expect tailnet:
    services: {edge: {ports: [tcp:80]}}

- backend guest/web
- route guest/web:
    spec: {hostnames: [a.example.org]}
- expect problem httproute/guest/web NotAllowedByListeners
- label namespace/guest team=yes
- expect problem httproute/guest/web NoMatchingListenerHostname
- route guest/web:
    spec: {hostnames: [a.example.org, a.example.com]}
- expect ready httproute/guest/web
- expect router ingress:
    edge: !only {"80": {listeners: {"*.example.com": {rules: [{hostname: a.example.com}]}, "*": {rules: null}}}}
- label namespace/guest team-
- expect problem httproute/guest/web NotAllowedByListeners
- expect router ingress:
    edge: {"80": {listeners: {"*.example.com": {rules: null}}}}

- route web:
    spec: {parentRefs: [{name: edge, sectionName: own, port: 81}]}
- expect problem httproute/web NoMatchingParent
