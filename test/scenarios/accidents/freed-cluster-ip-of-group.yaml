# An invalid group keeps its Pods as they are, and its config follows the backends.
- group ingress
- backend web
- ingress web
- service db
- expect ready ingress/web service/db
- annotate proxygroup/ingress tailsyncer.dev/userspace=perhaps
- expect problem proxygroup/ingress ProxyGroupInvalid

- delete service/web
- expect proxies ingress:
    serves: {web: {Web: {"web.example.ts.net:443": {Handlers: !only {/: {Proxy: null}}}}}}
    maps: {db: !not null}
