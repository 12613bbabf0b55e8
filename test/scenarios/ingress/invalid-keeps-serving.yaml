# An Ingress that turns invalid, or loses its class, goes on as it last was.
- group ingress
- backend web
- ingress web
- expect ready ingress/web

- annotate ingress/web tailscale.com/tags=
- expect problem ingress/web InvalidIngressConfiguration tailscale.com/tags
- annotate ingress/web tailscale.com/tags-
- ingress web --host=*.example.com
- expect problem ingress/web InvalidIngressConfiguration "spec.tls[0].hosts[0]"
- stays ready ingress/web
- stays proxies ingress:
    advertises: [web]
