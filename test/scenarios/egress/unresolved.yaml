# A name that the proxies cannot resolve is not ready.
- group egress
- unresolve db.example.ts.net
- egress db:
    spec: {externalName: ts-db-e8853f44e6.tailscale.svc.cluster.local}
- expect problem service/db TargetUnresolved db.example.ts.net
- expect service/db:
    metadata: {annotations: {tailsyncer.dev/status: !contains '"grants": [{"src": ["tag:k8s"], "dst": ["tag:FILL-IN"], "ip": ["tcp:80"]}]'}}
    status: {conditions: {TailscaleEgressSvcReady: {status: "False", reason: NotReadyToRouteTraffic}}}
- expect endpointslice/tailscale/ts-db-e8853f44e6-ipv4:
    endpoints: null

- resolve db.example.ts.net
- egress another
- expect service/db:
    status: {conditions: {TailscaleEgressSvcReady: {status: "True", reason: ReadyToRouteTraffic}}}
