# Status tells advertised routes from approved ones, and keeps what it knows through an outage.
- only offline

- apply:
    kind: Connector
    metadata: {name: router}
    spec: {hostname: router, subnetRouter: {advertiseRoutes: [10.0.0.0/16, 10.1.0.0/16]}}
- expect problem connector/router RoutesApproved

- tailnet approve-routes router 10.0.0.0/16
- wait drift
- expect connector/router:
    status:
      conditions:
        Ready: {status: "True", reason: RoutesNotApproved, message: !contains not approved 10.1.0.0/16}
        RoutesApproved: {status: "False", message: !contains '"autoApprovers": {"routes": {"10.1.0.0/16": ["tag:k8s"]}}'}
      devices: [{advertisedRoutes: [10.0.0.0/16, 10.1.0.0/16], approvedRoutes: [10.0.0.0/16], unapprovedRoutes: [10.1.0.0/16]}]
- expect events connector/router:
    - {type: Warning, reason: RoutesNotApproved}

- tailnet fail down
- snapshot
- restart
- wait 30m
- expect unchanged connector/router

# A route that is new during an outage is advertised, with no verdict.
- patch connector/router:
    spec: {subnetRouter: {advertiseRoutes: [10.0.0.0/16, 10.2.0.0/16]}}
- expect connector/router:
    status:
      conditions: {Ready: {status: "True"}, RoutesApproved: {status: Unknown}}
      devices: [{advertisedRoutes: [10.0.0.0/16, 10.2.0.0/16], approvedRoutes: [10.0.0.0/16], unapprovedRoutes: null}]
- tailnet recover
- wait 2m
- expect problem connector/router RoutesApproved

# An API that is slow still answers for every replica.
- tailnet fail slow
- patch connector/router:
    spec: {hostname: null, replicas: 3, subnetRouter: {advertiseRoutes: [10.3.0.0/16]}}
- wait 2m
- expect connector/router:
    status:
      devices: [{approvedRoutes: [10.3.0.0/16]}, {approvedRoutes: [10.3.0.0/16]}, {approvedRoutes: [10.3.0.0/16]}]
