# What is kept of an invalid object is its settings. A freed cluster IP may be another tenant's.
- group ingress
- backend web
- ingress web
- expect ready ingress/web
- annotate ingress/web tailscale.com/tags=
- expect problem ingress/web InvalidIngressConfiguration

- delete service/web
- expect proxies ingress:
    serves: {web: {Web: {"web.example.ts.net:443": {Handlers: !only {/: {Proxy: null}}}}}}

- backend web
- expect service/web:
    spec: {clusterIP: !capture ip}
- expect proxies ingress:
    advertises: [web]
    serves: {web: {Web: {"web.example.ts.net:443": {Handlers: {/: {Proxy: "http://$ip:80/"}}}}}}

# The same holds while the name drains.
- freeze ingress-0
- delete ingress/web
- expect vipservice/web:
    spec: {phase: Draining}
- delete service/web
- expect proxy ingress-1:
    serves: {web: {Web: {"web.example.ts.net:443": {Handlers: !only {/: {Proxy: null}}}}}}
- thaw ingress-0
