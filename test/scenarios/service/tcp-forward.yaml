# Forwarding opens the declared TCP ports only, over both families. A port can
# change its kind without crashing the proxies.
- core
- group ingress
- service db:
    metadata: {annotations: {tailsyncer.dev/tcp-forward: "true"}}
    spec: {ports: [{name: sql, port: 5432}, {name: stats, port: 8125, protocol: UDP}]}
- expect ready service/db
- expect service/db:
    spec: {clusterIP: !capture ip}
    status: {loadBalancer: {ingress: !len 2}}
- expect problem service/db ProtocolNotForwarded 8125/UDP
- expect tailnet:
    services: {db: {ports: [tcp:5432]}}
- expect proxies ingress:
    maps: null
    serves: {db: {TCP: !only {"5432": !only {TCPForward: "$ip:5432"}}}}

- annotate service/db tailsyncer.dev/terminate-tls=sql tailsyncer.dev/proxy-protocol=2
- expect proxies ingress:
    advertises: [db]
    serves: {db: {TCP: {"5432": {TerminateTLS: db.example.ts.net, ProxyProtocol: 2}}}}

- annotate service/db tailsyncer.dev/terminate-tls=stats
- expect problem service/db IngressSvcInvalid tailsyncer.dev/terminate-tls
- annotate service/db tailsyncer.dev/terminate-tls-
- expect proxies ingress:
    advertises: [db]
    serves: {db: {TCP: {"5432": {TerminateTLS: null}}}}

- annotate service/db tailsyncer.dev/tcp-forward- tailsyncer.dev/proxy-protocol-
- expect proxies ingress:
    advertises: [db]
    serves: null
    maps: {db: {IPv4Mapping: {ClusterIP: $ip}}}
