# The stock operator's nameserver is left alone until it is handed over.
- apply:
    kind: ConfigMap
    metadata:
      namespace: tailscale
      name: dnsrecords
      labels: {tailscale.com/parent-resource-type: nameserver, tailscale.com/parent-resource: ts-dns}
    data: {records.json: theirs}
- apply: {kind: DNSConfig, metadata: {name: ts-dns, finalizers: [tailscale.com/finalizer]}, spec: {nameserver: {}}}
- expect problem dnsconfig/ts-dns NotTakenOver
- strip-finalizers dnsconfig/ts-dns
- stays configmap/tailscale/dnsrecords:
    data: !only {records.json: theirs}
- expect dnsconfig/ts-dns:
    metadata: {uid: !capture uid}
- label configmap/tailscale/dnsrecords controller-uid=$uid
- expect ready dnsconfig/ts-dns
