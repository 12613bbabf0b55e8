# The group may come last, be made again, and go first.
- core
- ingress web
- service db
- backend web
- expect problem service/db ProxyGroupNotFound
- group ingress
- expect ready ingress/web service/db
- expect tailnet:
    services: {web: {addrs: !capture web}}

- delete proxygroup/ingress
- expect gone proxygroup/ingress
- expect problem ingress/web ProxyGroupNotFound
- expect ingress/web:
    status: {loadBalancer: {ingress: null}}
- group ingress
- expect ready ingress/web service/db
- expect tailnet:
    services: {web: {addrs: $web}}
    certificates: {web: 1}

- delete proxygroup/ingress
- expect gone proxygroup/ingress
- delete ingress/web service/db
- expect nothing left
