# A dedicated proxy's name resolves to its Pod, for as long as that is ready.
# An Ingress forwards from the first address of its Pod only, so the other has no record.
- apply: {kind: DNSConfig, metadata: {name: ts-dns}, spec: {nameserver: {}}}
- backend web
- ingress web --group=none:
    metadata: {annotations: {tailscale.com/experimental-forward-cluster-traffic-via-ingress: "true"}}
- egress db --group=none
- expect dedicatedproxy:
    - {spec: {holder: {name: db}}, status: {podIPs: [!capture db4, !capture db6]}}
    - {spec: {holder: {name: web}}, status: {podIPs: [!capture web4]}}
- expect configmap/tailscale/dnsrecords:
    data:
      records.json:
        ip4: !only {db.example.ts.net: [$db4], web.example.ts.net: [$web4]}
        ip6: !only {db.example.ts.net: [$db6]}

- delete ingress/web
- expect configmap/tailscale/dnsrecords:
    data: {records.json: {ip4: !only {db.example.ts.net: [$db4]}}}
