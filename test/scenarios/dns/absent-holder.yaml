# Another namespace stands in while the holder's proxy is down, and keeps the name only if that lasts.
- only offline
- group egress --replicas=1
- apply: {kind: DNSConfig, metadata: {name: ts-dns}, spec: {nameserver: {}}}
- egress shop/db --group=none
- expect configmap/tailscale/dnsrecords:
    data: {holders.json: {db.example.ts.net: Service shop/db}}
- egress other/probe --fqdn=db.example.ts.net --committed
- expect ready service/other/probe

- hold pods
- delete pod --selector=tailscale.com/parent-resource=db --namespace=tailscale
- expect configmap/tailscale/dnsrecords:
    data: {holders.json: {db.example.ts.net: Service other/probe}, records.json: {ip4: {db.example.ts.net: !len 1}}}
- wait 5m
- release pods
- expect configmap/tailscale/dnsrecords:
    data: {holders.json: {db.example.ts.net: Service shop/db}, absent.json: null}

- hold pods
- delete pod --selector=tailscale.com/parent-resource=db --namespace=tailscale
- wait 12m
- release pods
- expect dedicatedproxy: [{status: {podIPs: !not null}}]
- stays configmap/tailscale/dnsrecords:
    data: {holders.json: {db.example.ts.net: Service other/probe}, absent.json: null}
