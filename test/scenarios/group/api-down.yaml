# While the Tailscale API is down, all that does not need it carries on.
- group ingress --replicas=1
- backend web
- backend next
- expect service/next:
    spec: {clusterIP: !capture next}
- ingress web
- expect ready ingress/web

- tailnet fail down
- group ingress --replicas=2
- expect problem proxygroup/ingress TailscaleAPIUnavailable "cannot mint an auth key"
- ingress web --backend=next
- expect proxy ingress-0:
    serves: {web: {Web: {"web.example.ts.net:443": {Handlers: {/: {Proxy: "http://$next:80/"}}}}}}
- expect gone pod/tailscale/ingress-1

- tailnet recover
- expect ready proxygroup/ingress
- expect tailnet:
    keysMinted: 2
