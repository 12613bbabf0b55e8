# While one replica restarts, the other is the endpoint.
- group egress
- egress db:
    spec: {externalName: ts-db-e8853f44e6.tailscale.svc.cluster.local}
- expect service/db:
    status: {conditions: {TailscaleEgressSvcReady: {status: "True", reason: ReadyToRouteTraffic}}}
- expect pod/tailscale/egress-0:
    status: {podIP: !capture first}

- hold pods
- apply:
    kind: ProxyClass
    metadata: {name: rolled}
    spec: {statefulSet: {pod: {annotations: {rolled: "1"}}}}
- group egress:
    spec: {proxyClass: rolled}
- expect service/db:
    status: {conditions: {TailscaleEgressSvcReady: {status: "True", reason: PartiallyReadyToRouteTraffic}}}
- expect endpointslice/tailscale/ts-db-e8853f44e6-ipv4:
    endpoints: !len 1
- stays endpointslice/tailscale/ts-db-e8853f44e6-ipv4:
    endpoints: [{addresses: [$first]}]

- release pods
- expect pod/tailscale/egress-1:
    metadata: {annotations: {rolled: "1"}}
- expect service/db:
    status: {conditions: {TailscaleEgressSvcReady: {status: "True", reason: ReadyToRouteTraffic}}}
