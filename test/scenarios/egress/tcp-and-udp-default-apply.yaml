# The default apply would merge the two ports, so the Service is told.
- only default-apply
- group egress
- egress db:
    spec: {ports: [{name: tcp, port: 53}, {name: udp, port: 53, protocol: UDP}]}
- expect service/db:
    status: {conditions: {TailscaleEgressSvcConfigured: {status: "False", reason: NeedsServerSideApply}}}
- stays gone service/tailscale/ts-db-e8853f44e6
