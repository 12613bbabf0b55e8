# Rules are served in the specification's order, with their matches and filters.
- gateway-api
- group ingress --router --replicas=1
- gatewayclass tailscale
- gateway edge
- backend web
- backend h2:
    spec: {ports: [{name: http, port: 80, appProtocol: kubernetes.io/h2c}]}
- backend pods:
    spec: {clusterIP: None, ports: [{name: http, port: 80, targetPort: 3000}]}
- route old:
    spec:
      rules:
        - matches:
            - {path: {value: /a}}
            - {path: {value: /a}, queryParams: [{name: q, value: "1"}]}
            - {path: {value: /a}, headers: [{name: X-A, value: "1"}, {name: x-a, value: "2"}]}
            - {path: {value: /a}, method: POST}
            - {path: {value: /a/longer}}
            - {path: {type: Exact, value: /a}}
          backendRefs: [{name: web, port: 80}]
- expect ready httproute/old
- wait 2s
- route new:
    spec:
      rules:
        - matches: [{path: {value: /a}}]
          timeouts: {request: 10s, backendRequest: 500ms}
          filters:
            - {type: URLRewrite, urlRewrite: {hostname: inner, path: {type: ReplacePrefixMatch, replacePrefixMatch: ""}}}
            - {type: ResponseHeaderModifier, responseHeaderModifier: {remove: [Server]}}
          backendRefs:
            - {name: h2, port: 80, weight: 0}
            - name: pods
              port: 80
              weight: 3
              filters: [{type: RequestHeaderModifier, requestHeaderModifier: {set: [{name: X-B, value: b}]}}]
- route moved:
    spec:
      hostnames: ["*.example.com", old.example.com]
      rules: [{filters: [{type: RequestRedirect, requestRedirect: {scheme: https, statusCode: 308}}]}]
- apply:
    kind: GRPCRoute
    metadata: {name: calls}
    spec:
      parentRefs: [{name: edge}]
      hostnames: [rpc.example.org]
      rules:
        - matches: [{method: {method: Get}}, {method: {service: a.B}}, {method: {service: a.B, method: Get}}]
          backendRefs: [{name: h2, port: 80}]
- expect ready httproute grpcroute
- expect service/web:
    spec: {clusterIP: !capture web}
- expect service/h2:
    spec: {clusterIP: !capture h2}
- expect router ingress:
    edge:
      "80":
        listeners:
          "*":
            rules:
              - {hostname: rpc.example.org, grpc: true, match: {path: /a.B/Get, exact: true}}
              - {hostname: rpc.example.org, grpc: true, match: {path: /a.B}}
              - {hostname: rpc.example.org, grpc: true, match: {path: /, pathSuffix: /Get}}
              - {hostname: old.example.com, filters: [{redirect: {scheme: https, status: 308}}]}
              - {hostname: "*.example.com"}
              - {hostname: null, match: {path: /a, exact: true}}
              - {match: {path: /a/longer}}
              - {match: {method: POST}}
              - {match: {headers: [{name: X-A, value: "1"}]}}
              - {match: {query: [{name: q, value: "1"}]}}
              - {match: {path: /a}, backends: [{host: $web}]}
              - timeoutMillis: 10000
                backendTimeoutMillis: 500
                filters: [{rewrite: {hostname: inner, prefix: /}}, {responseHeaders: {remove: [Server]}}]
                backends:
                  - {host: $h2, weight: 0, protocol: H2C}
                  - {host: pods.default.svc.cluster.local, port: 3000, weight: 3, filters: [{requestHeaders: {set: [{name: X-B, value: b}]}}]}
