# Each exact hostname gets a Tailscale Service with only its own rules, and one namespace holds it.
- only offline
- gateway-api
- group ingress --router --replicas=1
- gatewayclass tailscale
- gateway edge
- expect ready gateway/edge
- gateway edge:
    metadata: {annotations: {tailscale.com/hostname: null, tailsyncer.dev/service-per-hostname: "true"}}
- backend a/web
- backend b/web
- route a/wiki:
    metadata: {annotations: {tailscale.com/tags: tag:wiki}}
    spec: {hostnames: [wiki.example.com]}
- route b/shop --path=/cart:
    spec: {hostnames: [shop.example.com, shop.example.ts.net]}
- route moved:
    spec: {rules: [{matches: [{path: {value: /old}}], filters: [{type: RequestRedirect, requestRedirect: {scheme: https}}]}]}
- expect ready gateway/edge httproute
- expect tailnet:
    services: !only {wiki: {tags: [tag:wiki], addrs: !capture wiki}, shop: {tags: [tag:k8s]}}
- expect gateway/edge:
    status: {addresses: null}
- expect service/a/web:
    spec: {clusterIP: !capture web}
- expect router ingress:
    wiki: {"80": {listeners: !only {wiki.example.com: {rules: [{backends: [{host: $web}]}, {match: {path: /old}}]}}}}
    shop: {"80": {listeners: !only {shop.example.com: {rules: !len 2}, shop.example.ts.net: {rules: !len 2}}}}

- wait 2s
- route b/rival:
    spec: {hostnames: [wiki.example.com]}
- route b/twin:
    spec: {hostnames: [shop.example.org]}
- route b/any
- route b/tagged --path=/admin:
    metadata: {annotations: {tailscale.com/tags: tag:admin}}
    spec: {hostnames: [shop.example.com]}
- expect problem httproute/b/rival HostnameTaken "namespace a"
- expect problem httproute/b/twin HostCollision shop.example.org
- expect problem httproute/b/any NoMatchingListenerHostname
- expect problem httproute/b/tagged HostSettingsDiffer
- expect gateway/edge:
    status: {listeners: {http: {attachedRoutes: 3}}}

# A bad edit of the route keeps its address, from the rival too.
- route a/wiki:
    spec: {hostnames: [wiki.example.com], rules: [{matches: [{path: {type: RegularExpression, value: /.*}}]}]}
- expect problem httproute/a/wiki UnsupportedValue
- stays tailnet:
    services: {wiki: {addrs: $wiki}}

# Another namespace waits, and starts afresh.
- delete httproute/a/wiki
- expect problem httproute/b/rival HostnameTaken "reserved for its last holder, in namespace a"
- expect tailnet:
    services: !only {shop: {}}
- wait 10m
- expect httproute/b/rival:
    status: {parents: [{conditions: [{type: Accepted, status: "True"}, {type: ResolvedRefs}]}]}
- expect tailnet:
    services: {wiki: {addrs: !not $wiki}}
