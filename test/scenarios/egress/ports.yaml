# An unnamed port becomes several named ones, and keeps its place on the proxies.
- core
- group egress
- egress db:
    spec: {ports: [{port: 5432}]}
- expect service/tailscale/ts-db-e8853f44e6:
    spec: {ports: {tailscale-unnamed: {port: 5432, targetPort: !capture port}}}
- egress db:
    spec: {ports: [{name: sql, port: 5432}, {name: metrics, port: 9002}]}
- expect service/tailscale/ts-db-e8853f44e6:
    spec:
      ports: !contains
        - {name: sql, port: 5432, targetPort: $port}
        - {name: metrics, port: 9002}
        - {name: tailscale-health-check, port: 9003, targetPort: 9002}
- expect endpointslice/tailscale/ts-db-e8853f44e6-ipv4:
    ports: !contains [{name: sql, port: $port}, {name: metrics}]
    endpoints: !len 2
