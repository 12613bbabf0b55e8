# The nameserver is taken back after an orphaning deletion, and after a restore.
- apply: {kind: DNSConfig, metadata: {name: ts-dns}, spec: {nameserver: {}}}
- expect ready dnsconfig/ts-dns
- expect service/tailscale/nameserver:
    metadata: {uid: !capture uid}
    spec: {clusterIP: !capture address}

- delete dnsconfig/ts-dns --cascade=orphan
- expect gone dnsconfig/ts-dns
- apply: {kind: DNSConfig, metadata: {name: ts-dns}, spec: {nameserver: {}}}
- expect ready dnsconfig/ts-dns
- expect service/tailscale/nameserver:
    metadata: {uid: $uid, ownerReferences: [{kind: DNSConfig}]}

- backup
- lose cluster
- restore
- start
- expect ready dnsconfig/ts-dns
- expect service/tailscale/nameserver:
    metadata: {ownerReferences: [{kind: DNSConfig}]}
    spec: {clusterIP: !capture restored}
- expect dnsconfig/ts-dns:
    status: {nameserver: {ip: $restored}}
