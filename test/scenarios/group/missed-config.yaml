# A replica that does not report its config is given other bytes, and its parent is not ready until it does.
- only offline
- group ingress
- apply: {kind: Connector, metadata: {name: router}, spec: {subnetRouter: {advertiseRoutes: [10.1.0.0/16]}}}
- backend web
- expect ready proxygroup/ingress connector/router
- expect pod --namespace=tailscale --selector=tailscale.com/parent-resource=router:
    - metadata: {name: !capture router}

- freeze ingress-1
- freeze $router
- ingress web
- patch connector/router:
    spec: {subnetRouter: {advertiseRoutes: [10.2.0.0/16]}}
- expect ready ingress/web
- expect secret/tailscale/ingress-1-config:
    data: {cap-106.hujson: !regexp 'svc:web.*\}$$'}
- expect problem proxygroup/ingress ConfigNotLoaded tailscale/ingress-1
- expect problem connector/router ConfigNotLoaded
- expect secret/tailscale/ingress-1-config:
    data: {cap-106.hujson: !regexp 'svc:web.*\} +$$'}
- expect secret/tailscale/ingress-0-config:
    data: {cap-106.hujson: !regexp 'svc:web.*\}$$'}
- restart syncer
- stays proxygroup/ingress:
    status: {conditions: {Ready: {status: False, reason: ConfigNotLoaded}}}

- thaw ingress-1
- thaw $router
- expect ready proxygroup/ingress connector/router
- expect proxygroup/ingress:
    status: {conditions: !lacks [{type: ConfigLoaded}]}
- stays
