# A name moves with its address and certificate, and is served all the way.
- core
- group ingress
- backend web
- ingress web
- service db
- expect ready ingress/web service/db
- expect tailnet:
    services: {web: {addrs: !capture web}, db: {addrs: !capture db}}

- hold pods
- group next
- ingress web --group=next
- service db --group=next
- expect problem ingress/web ProxyGroupNotReady
- stays proxies ingress:
    advertises: [db, web]
- stays ready ingress/web

- release pods
- expect proxies next:
    advertises: [db, web]
- expect proxies ingress:
    advertises: []
    serves: null
    maps: null
- expect role/tailscale/ingress:
    rules: !lacks [{resourceNames: !contains web.example.ts.net}]

- delete proxygroup/ingress
- expect gone proxygroup/ingress
- stays ready ingress/web service/db
- expect secret/tailscale/web.example.ts.net:
    metadata: {labels: {tailscale.com/proxy-group: next}}
- expect tailnet:
    services: {web: {addrs: $web}, db: {addrs: $db}}
    certificates: {web: 1}
