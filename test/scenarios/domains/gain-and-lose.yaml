# An Ingress goes on under the tailnet's name while its group gains the router, and when it loses it.
- flags --allow-own-certificates
- group ingress
- backend web
- certificate wiki-tls wiki.corp.example.com
- ingress wiki:
    spec: {tls: [{hosts: [wiki.corp.example.com], secretName: wiki-tls}]}
- expect ingress/wiki: {status: {loadBalancer: {ingress: [{hostname: wiki.example.ts.net}]}}}
- expect problem ingress/wiki DomainNotServed "host wiki.corp.example.com is served only as wiki.example.ts.net"
- expect tailnet:
    services: {wiki: {addrs: [!capture v4, !capture v6]}}
- stays gone routerconfig secret/tailscale/ingress-router

# Nothing is forwarded while a Pod has no router.
- freeze ingress-0
- annotate proxygroup/ingress tailsyncer.dev/router=true
- expect router ingress: {wiki: {"443": {socket: !capture socket}}}
- expect pod/tailscale/ingress-1: {spec: {initContainers: {router: {}}}}
- expect ready pod/tailscale/ingress-1
- expect proxy ingress-1: {advertises: [wiki]}
- stays proxies ingress:
    serves: {wiki: {TCP: {"443": {HTTPS: true}}}}
- thaw ingress-0
- expect proxies ingress:
    advertises: [wiki]
    serves: {wiki: {TCP: {"443": {TCPForward: $socket}}}}
- expect ingress/wiki:
    metadata: {annotations: {tailsyncer.dev/status: null}}
    status: {loadBalancer: {ingress: [{ip: $v4}, {ip: $v6}]}}
- expect ready proxygroup/ingress

# A value that cannot be read is not taken for false.
- annotate proxygroup/ingress tailsyncer.dev/router=yes
- expect problem proxygroup/ingress ProxyGroupInvalid "use true or false"
- stays proxies ingress:
    serves: {wiki: {TCP: {"443": {TCPForward: $socket}}}}

- annotate proxygroup/ingress tailsyncer.dev/router-
- expect gone routerconfig secret/tailscale/ingress-router
- expect proxies ingress:
    advertises: [wiki]
    serves: {wiki: {TCP: {"443": {HTTPS: true}}}}
- expect ingress/wiki: {status: {loadBalancer: {ingress: [{hostname: wiki.example.ts.net}]}}}
- expect problem ingress/wiki DomainNotServed tailsyncer.dev/router=true
- expect tailnet:
    services: {wiki: {addrs: [$v4, $v6]}}
    certificates: {wiki: 1}
