# A name stays with its holder, even against an older Service, and then passes on.
- group egress --replicas=1
- apply: {kind: DNSConfig, metadata: {name: ts-dns}, spec: {nameserver: {}}}
- egress tenant/old --committed
- expect ready service/tenant/old
- wait 1s
- egress db --committed
- expect configmap/tailscale/dnsrecords:
    data: {holders.json: {db.example.ts.net: Service default/db}}

- egress tenant/old --committed --fqdn=db.example.ts.net:
    spec: {ports: [{port: 5432}]}
- expect events dnsconfig/ts-dns: [{type: Warning, reason: DNSRecordShadowed, message: !contains [5432/TCP, tenant/old]}]
- stays configmap/tailscale/dnsrecords:
    data: {holders.json: !only {db.example.ts.net: Service default/db}}

- delete service/db
- expect configmap/tailscale/dnsrecords:
    data: {holders.json: !only {db.example.ts.net: Service tenant/old}, records.json: {ip4: {db.example.ts.net: !len 1}}}
- expect events dnsconfig/ts-dns: null
