# A host outside ts.net is served through the router with its own certificate, and under the tailnet's name too.
- core
- flags --allow-own-certificates
- group ingress --router
- backend web
- expect service/web: {spec: {clusterIP: !capture web}}
- certificate wiki-tls wiki.corp.example.com:
    stringData: {ca.crt: not-for-the-proxies}
- ingress wiki:
    spec: {tls: [{hosts: [wiki.corp.example.com], secretName: wiki-tls}]}
- ingress plain
- expect ready proxygroup/ingress ingress/wiki ingress/plain vipservice/wiki
- expect tailnet:
    services: {wiki: {addrs: [!capture v4, !capture v6], ports: ["tcp:443"]}}
    certificates: {wiki: 1}
- expect ingress/wiki:
    metadata: {annotations: {tailsyncer.dev/status: null}}
    status: {loadBalancer: {ingress: [{ip: $v4, hostname: null, ports: [{port: 443}]}, {ip: $v6, hostname: null}]}}
- expect router ingress:
    certificates: 2
    plain: null
    wiki: !only
      "443":
        socket: !capture socket
        tls: true
        listeners: !only
          wiki.corp.example.com:
            certificates: [{id: !capture first, hosts: [wiki.corp.example.com]}]
            rules: [{match: {path: /}, backends: [{host: $web, port: 80, weight: 1}]}]
          wiki.example.ts.net:
            certificates: [{hosts: [wiki.example.ts.net]}]
            rules: [{match: {path: /}, backends: [{host: $web}]}]
- expect proxies ingress:
    advertises: [plain, wiki]
    serves:
      wiki: {TCP: !only {"443": !only {TCPForward: $socket, ProxyProtocol: 2}}}
      plain: {TCP: {"443": {HTTPS: true}}}

# The key is in the routers' Secret and nowhere else, and nothing but the key and the chain is.
- expect secret/tailscale/ingress-router: {data: {table.json: !lacks not-for-the-proxies}}
- expect routerconfig/ingress: {spec: {plan: !lacks [PRIVATE, BEGIN]}, status: {written: !lacks [PRIVATE, BEGIN]}}

# A renewal refreshes the volumes of every Pod, and restarts none.
- settle
- expect pod/tailscale/ingress-0: {metadata: {uid: !capture pod0, annotations: {tailsyncer.dev/config-version: !capture version0}}}
- expect pod/tailscale/ingress-1: {metadata: {uid: !capture pod1, annotations: {tailsyncer.dev/config-version: !capture version1}}}
- certificate wiki-tls wiki.corp.example.com
- expect router ingress:
    certificates: 2
    wiki: {"443": {listeners: {wiki.corp.example.com: {certificates: [{id: !not $first}]}}}}
- expect pod/tailscale/ingress-0: {metadata: {uid: $pod0, annotations: {tailsyncer.dev/config-version: !not $version0}}}
- expect pod/tailscale/ingress-1: {metadata: {uid: $pod1, annotations: {tailsyncer.dev/config-version: !not $version1}}}

# Without the domain, the proxies serve the name themselves again, and the copy of the key goes.
- ingress wiki
- expect ingress/wiki: {status: {loadBalancer: {ingress: [{hostname: wiki.example.ts.net, ip: null}]}}}
- expect router ingress: !only {certificates: 0}
- expect proxies ingress:
    advertises: [plain, wiki]
    serves: {wiki: {TCP: {"443": {HTTPS: true}}}}
- expect tailnet:
    services: {wiki: {addrs: [$v4, $v6]}}
    certificates: {wiki: 1}
