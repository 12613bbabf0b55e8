# An egress target that joins the tailnet late is found with no one's help.
- group egress --replicas=1
- unresolve db.example.ts.net
- egress db
- expect problem service/db TargetUnresolved

- resolve db.example.ts.net
- expect endpointslice --namespace=tailscale: !contains [{endpoints: !len 1}]
- expect configmap/tailscale/egress-egress-config:
    data: !only {egress-services: {}, hep-pings: "3"}
- stays
