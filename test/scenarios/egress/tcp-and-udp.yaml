# Under server-side apply, one port can be both TCP and UDP.
- group egress
- egress db:
    spec: {ports: [{name: tcp, port: 53}, {name: udp, port: 53, protocol: UDP}]}
- expect service/tailscale/ts-db-e8853f44e6:
    spec: {ports: {tcp: {port: 53, protocol: TCP}, udp: {port: 53, protocol: UDP}}}
- expect proxies egress:
    egress: {ts-db-e8853f44e6: {ports: !len 2}}
