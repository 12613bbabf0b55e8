# A table that cannot be written is told on the group, and nothing is forwarded to a socket that it lacks.
- only offline
- group ingress --router
- backend web
- expect ready proxygroup/ingress
- settle
- deny Secret
- ingress wiki --host=wiki.example.com:
    metadata: {annotations: {tailsyncer.dev/http-only: "true"}}
- wait 40s
- expect problem proxygroup/ingress ChildRefused "Secret tailscale/ingress-router"
- stays proxies ingress: {serves: {wiki: null}}
- allow Secret
- wait drift
- expect ready ingress/wiki proxygroup/ingress
