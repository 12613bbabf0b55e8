# A 4via6 name stands for an IPv6 address behind a subnet router, on a group and on a dedicated proxy alike.
- apply:
    - {kind: ProxyClass, metadata: {name: plant}, spec: {}}
    - {kind: DNSConfig, metadata: {name: ts-dns}, spec: {nameserver: {}}}
- group egress --replicas=1:
    spec: {proxyClass: plant}
- egress shared --fqdn=192-0-2-8-via-3.example.ts.net --committed
- egress own --group=none --fqdn=192-0-2-9-via-3.example.ts.net:
    metadata: {annotations: {tailscale.com/proxy-class: plant}}
- expect problem service/shared RoutesNotAccepted fd7a:115c:a1e0:b1a:0:3:c000:208
- expect problem service/own RoutesNotAccepted fd7a:115c:a1e0:b1a:0:3:c000:209

- patch proxyclass/plant:
    spec: {tailscale: {acceptRoutes: true}}
- expect ready service/shared
- expect endpointslice --namespace=tailscale --selector=endpointslice.kubernetes.io/managed-by=tailsyncer.dev:
    - {addressType: IPv4, endpoints: null}
    - {addressType: IPv6, endpoints: !len 1}
- expect configmap/tailscale/dnsrecords:
    data: {records.json: {ip4: !lacks 192-0-2-9-via-3.example.ts.net, ip6: {192-0-2-9-via-3.example.ts.net: !len 1}}}
