# A Service is advertised by each replica that has its mapping, while it has an endpoint.
- core
- group ingress
- expect ready proxygroup/ingress
- freeze ingress-1
- service db:
    metadata: {annotations: {tailscale.com/hostname: " DB. ", tailscale.com/tags: tag:db}}
- patch service/db --status:
    status:
      conditions: [{type: Theirs, status: "True", reason: Fine, message: "", lastTransitionTime: "2026-01-01T00:00:00Z"}]
- expect tailnet:
    services:
      db: {ports: [do-not-validate], tags: [tag:db], addrs: [!capture v4, !not null]}
- expect service/db:
    spec: {clusterIP: !capture ip}
    status:
      loadBalancer: {ingress: [{hostname: db.example.ts.net, ip: $v4}]}
      conditions:
        TailscaleIngressSvcValid: {status: "True"}
        TailscaleIngressSvcConfigured: {status: "True", message: 1/2 proxy backends ready and advertising}
- stays proxy ingress-1:
    config: {AdvertiseServices: null}
- thaw ingress-1
- expect ready service/db
- expect proxies ingress:
    maps: {db: !only {IPv4Mapping: {TailscaleServiceIP: $v4, ClusterIP: $ip}}}

- endpoints db unready
- expect proxies ingress:
    advertises: []
- expect problem service/db NoReadyEndpoints
- expect service/db:
    status:
      loadBalancer: {ingress: null}
      conditions: {Theirs: {status: "True"}, TailscaleIngressSvcConfigured: {status: "False", reason: IngressSvcNoBackendsConfigured}}
- endpoints db ready
- expect ready service/db
