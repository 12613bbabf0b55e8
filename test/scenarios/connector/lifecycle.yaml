# A Connector is ready once it is logged in, and changes its routes and its role with no restart.
- core

- hold pods
- apply:
    kind: Connector
    metadata: {name: router}
    spec: {subnetRouter: {advertiseRoutes: [10.0.0.0/16, "fd00:1::/64"]}, tags: ["tag:router"]}
- expect problem connector/router ConnectorCreating "0/1 replicas are ready"
- release pods
- expect connector/router:
    status:
      conditions: {ConnectorReady: {status: "True", reason: ConnectorCreated}, Ready: {status: "True"}, RoutesApproved: {status: "True"}}
      subnetRoutes: 10.0.0.0/16,fd00:1::/64
      isExitNode: false
      hostname: router-connector.example.ts.net
      tailnetIPs: !len 2
      devices: [{advertisedRoutes: [10.0.0.0/16, "fd00:1::/64"], approvedRoutes: [10.0.0.0/16, "fd00:1::/64"]}]
- expect tailnet:
    devices: !only {router-connector: {tags: ["tag:router"], routes: [10.0.0.0/16, "fd00:1::/64"]}}
- expect statefulset --namespace=tailscale:
    - metadata:
        name: !capture base
        labels: {tailscale.com/parent-resource: router, tailscale.com/parent-resource-type: connector, tailscale.com/parent-resource-ns: ""}
- expect service/tailscale/$base:
    spec: {clusterIP: None}
- expect role/tailscale/$base:
    rules: !lacks [{verbs: !contains list}]
- expect pod/tailscale/$base-0:
    metadata: {uid: !capture pod}
    spec: {containers: [{securityContext: {privileged: true}, env: {TS_INTERNAL_APP: {value: k8s-operator-connector-resource}}}]}
- expect proxy $base-0:
    config: {NoStatefulFiltering: true, AuthKey: null}

# It is not ready while a replica advertises a route that was removed.
- freeze $base-0
- patch connector/router:
    spec: {subnetRouter: null, exitNode: true}
- expect problem connector/router ConnectorCreating "has not loaded its new routes"
- thaw $base-0
- expect ready connector/router
- expect tailnet:
    devices: {router-connector: {routes: [0.0.0.0/0, "::/0"]}}

# A config with no list of routes would leave the old ones advertised.
- patch connector/router:
    spec: {exitNode: null, appConnector: {}}
- expect connector/router:
    status: {isAppConnector: true, isExitNode: false, conditions: {Ready: {status: "True"}, RoutesApproved: null}}
- stays tailnet:
    devices: {router-connector: {routes: null}}
- stays proxy $base-0:
    config: !lacks AdvertiseRoutes

- patch connector/router:
    spec: {appConnector: {routes: [192.0.2.0/24]}}
- expect tailnet:
    devices: {router-connector: {routes: [192.0.2.0/24]}}
- patch connector/router:
    spec: {appConnector: {routes: null}}
- expect tailnet:
    devices: {router-connector: {routes: null}}
- expect ready connector/router
- stays proxy $base-0:
    config: {AppConnector: {Advertise: true}}
- stays pod/tailscale/$base-0:
    metadata: {uid: $pod}
- stays tailnet:
    keysMinted: 1
- stays
