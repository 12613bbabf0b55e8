# The nameserver has a record for each egress target that is a name, and for each Service that is exposed as it is.
- core
- group egress --replicas=1
- group ingress --replicas=1
- apply: {kind: DNSConfig, metadata: {name: ts-dns}, spec: {nameserver: {}}}
- expect ready dnsconfig/ts-dns
- expect service/tailscale/nameserver:
    spec: {clusterIP: !capture address, ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]}
- expect dnsconfig/ts-dns:
    status: {nameserver: {ip: $address}}
- expect pod --selector=app=nameserver:
    - metadata: {annotations: {tailsyncer.dev/config-version: !capture version}}

- egress db --committed
- egress by-address --ip=100.64.0.9 --committed
- service ledger
- service ended:
    metadata: {annotations: {tailsyncer.dev/terminate-tls: "80"}}
- expect ready service/db service/ledger service/ended
- expect service/tailscale/ts-db-e8853f44e6:
    spec: {clusterIPs: [!capture db4, !capture db6]}
- expect service/ledger:
    spec: {clusterIP: !capture ledger}
- expect configmap/tailscale/dnsrecords:
    data:
      records.json:
        version: v1alpha1
        ip4: !only {db.example.ts.net: [$db4], ledger.example.ts.net: [$ledger]}
        ip6: !only {db.example.ts.net: [$db6]}
- expect pod --selector=app=nameserver:
    - metadata: {annotations: {tailsyncer.dev/config-version: !not $version}}

# A record follows a rename in both families, and goes with its source.
- egress db --committed --fqdn=renamed.example.ts.net
- delete service/ledger
- expect configmap/tailscale/dnsrecords:
    data: {records.json: {ip4: !only {renamed.example.ts.net: [$db4]}, ip6: !only {renamed.example.ts.net: [$db6]}}}

# A deleted Service comes back with the address that the cluster's DNS has.
- delete service/tailscale/nameserver
- expect service/tailscale/nameserver:
    metadata: {deletionTimestamp: null}
    spec: {clusterIP: $address}
