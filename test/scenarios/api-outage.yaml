# While the Tailscale API is down, names stay up and backend changes go through.
# All else catches up within a minute of its return.
- group ingress
- backend web
- backend other
- expect service/other:
    spec: {clusterIP: !capture other}
- ingress web
- ingress leaving
- service db
- expect ready ingress/web ingress/leaving service/db
- expect tailnet:
    services: {web: {addrs: !capture addresses}}

- tailnet fail down
# Neither a failed drift check nor an empty cache takes a name down.
- wait drift
- restart
- ingress web --backend=other
- ingress new
- delete ingress/leaving
- group ingress --replicas=3
- expect proxy ingress-0: &up
    advertises: [db, web]
    serves:
      web: {Web: {web.example.ts.net:443: {Handlers: {/: {Proxy: "http://$other:80/"}}}}}
- expect problem ingress/new TailscaleAPIUnavailable
- wait 20s
- stays proxy ingress-0: *up
- stays proxy ingress-1: *up
- stays ready ingress/web
- stays ingress/leaving

- tailnet recover
# One expectation, so that one minute bounds it all.
- expect tailnet:
    services: !only {web: {addrs: $addresses}, db: {}, new: {}}
    devices: !len 3
    certificates: {web: 1, new: 1}
- expect proxies ingress:
    advertises: [db, new, web]
- expect ready ingresses service/db proxygroup/ingress
- expect gone ingress/leaving
