# An egress Service gets a ClusterIP Service with a name that can be committed.
- core
- flags --ungrouped=ignore
- group egress
- egress db
- expect service/db:
    spec: {externalName: ts-db-e8853f44e6.tailscale.svc.cluster.local}
    status:
      conditions:
        TailscaleEgressSvcValid: {status: "True"}
        TailscaleEgressSvcConfigured: {status: "True"}
        TailscaleEgressSvcReady: {status: "True", reason: ReadyToRouteTraffic}
- expect service/tailscale/ts-db-e8853f44e6:
    metadata:
      labels:
        tailscale.com/managed: "true"
        tailscale.com/parent-resource-type: svc
        tailscale.com/parent-resource: db
        tailscale.com/parent-resource-ns: default
        tailscale.com/proxy-group: egress
        tailscale.com/svc-type: egress
    spec:
      ports: {http: {port: 80, targetPort: !capture port}, tailscale-health-check: {port: 9002}}
- expect endpointslice/tailscale/ts-db-e8853f44e6-ipv4:
    metadata: {uid: !capture slice}
    endpoints: !len 2

- delete endpointslice/tailscale/ts-db-e8853f44e6-ipv4
- expect endpointslice/tailscale/ts-db-e8853f44e6-ipv4:
    metadata: {uid: !not $slice}
    endpoints: !len 2

# A new target keeps the port.
- annotate service/db tailscale.com/tailnet-fqdn- tailscale.com/tailnet-ip=100.64.0.99
- expect proxies egress:
    egress: !only {ts-db-e8853f44e6: {tailnetTarget: {ip: 100.64.0.99, fqdn: ""}, ports: [{matchPort: $port, targetPort: 80}]}}

- annotate service/db tailscale.com/proxy-group-
- expect service/db:
    metadata: {finalizers: null, annotations: !only {tailscale.com/tailnet-ip: 100.64.0.99}}
    status: {conditions: null}
- expect gone egressroute service/tailscale/ts-db-e8853f44e6 endpointslice/tailscale/ts-db-e8853f44e6-ipv4
- expect proxies egress:
    egress: null
