# Nothing listens on the Pod of an Ingress that does not forward the cluster's traffic, so its name has no record.
- apply: {kind: DNSConfig, metadata: {name: ts-dns}, spec: {nameserver: {}}}
- backend web
- ingress vault --group=none
- expect ready ingress/vault dnsconfig/ts-dns
- stays configmap/tailscale/dnsrecords:
    data: {records.json: {ip4: null, ip6: null}}
