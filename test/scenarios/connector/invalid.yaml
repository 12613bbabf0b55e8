# A bad edit gets a reason, and the routes that work stay.
- apply:
    - kind: ProxyClass
      metadata: {name: measured}
      spec: {metrics: {enable: true}}
    - kind: Connector
      metadata: {name: router}
      spec: {proxyClass: measured, subnetRouter: {advertiseRoutes: [10.0.0.0/16]}}
    - kind: Connector
      metadata: {name: elsewhere}
      spec: {exitNode: true, tailnet: other}
    - kind: Connector
      metadata: {name: classless}
      spec: {exitNode: true, proxyClass: missing}
- expect ready connector/router
- expect service --namespace=tailscale --selector=ts_prom_job=ts_connector_router: !len 1
- expect problem connector/classless ProxyClassNotFound
- expect connector/elsewhere:
    status: {conditions: {Ready: {status: "False", reason: !contains TailnetUnavailable}}}

- patch connector/router:
    spec: {subnetRouter: {advertiseRoutes: [10.0.0.1/16]}}
- expect problem connector/router ConnectorInvalid "expected 10.0.0.0/16"
- patch connector/router:
    spec: {subnetRouter: {advertiseRoutes: [0.0.0.0/0]}}
- expect problem connector/router ConnectorInvalid "::/0"
- patch connector/router:
    spec: {subnetRouter: {advertiseRoutes: ["fd7a:115c:a1e0:b1a::/64"]}}
- expect problem connector/router ConnectorInvalid "4-in-6"
- stays connector/router:
    status: {subnetRoutes: 10.0.0.0/16, hostname: router-connector.example.ts.net}
- stays tailnet:
    devices: !only {router-connector: {routes: [10.0.0.0/16]}}
