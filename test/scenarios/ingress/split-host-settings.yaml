# An Ingress that disagrees with the others of its host is refused, and changes nothing for them.
- group ingress
- backend ui
- backend api
- expect service/ui: {spec: {clusterIP: !capture ui}}
- expect service/api: {spec: {clusterIP: !capture api}}
- group other
- ingress a-ui --host=shop --backend=ui
- expect ready ingress/a-ui
- ingress b-api --host=shop:
    spec:
      defaultBackend: null
      rules: [{http: {paths: [{path: /api, pathType: Prefix, backend: {service: {name: api, port: {number: 80}}}}]}}]
- expect ready ingress/b-api

- annotate ingress/b-api tailscale.com/tags=tag:other
- expect problem ingress/b-api HostSettingsDiffer "tailscale.com/tags"
- expect vipservice/shop:
    spec: {proxyGroup: ingress, offer: {tags: [tag:k8s], web: {https: true, http: null, routes: [{mount: /}]}}}
- annotate ingress/b-api tailscale.com/tags-
- expect ready ingress/b-api

- annotate ingress/b-api tailscale.com/http-redirect=true
- expect problem ingress/b-api HostSettingsDiffer "tailscale.com/http-redirect"
- expect vipservice/shop:
    spec: {proxyGroup: ingress, offer: {tags: [tag:k8s], web: {https: true, http: null, routes: [{mount: /}]}}}
- annotate ingress/b-api tailscale.com/http-redirect-
- expect ready ingress/b-api

- annotate ingress/b-api tailsyncer.dev/http-only=true
- expect problem ingress/b-api HostSettingsDiffer "tailsyncer.dev/http-only"
- expect vipservice/shop:
    spec: {proxyGroup: ingress, offer: {tags: [tag:k8s], web: {https: true, http: null, routes: [{mount: /}]}}}
- annotate ingress/b-api tailsyncer.dev/http-only-
- expect ready ingress/b-api

- annotate ingress/b-api tailscale.com/funnel=true
- expect problem ingress/b-api HostSettingsDiffer "tailscale.com/funnel"
- expect vipservice/shop:
    spec: {proxyGroup: ingress, offer: {tags: [tag:k8s], web: {https: true, http: null, routes: [{mount: /}]}}}
- annotate ingress/b-api tailscale.com/funnel-
- expect ready ingress/b-api

- annotate ingress/b-api tailscale.com/proxy-group=other
- expect problem ingress/b-api HostSettingsDiffer "tailscale.com/proxy-group"
- expect vipservice/shop:
    spec: {proxyGroup: ingress, offer: {tags: [tag:k8s], web: {https: true, http: null, routes: [{mount: /}]}}}
- annotate ingress/b-api tailscale.com/proxy-group=ingress
- expect ready ingress/b-api

# The same goes for the holder, until the last one follows it.
- expect tailnet: {services: {shop: {addrs: !capture addresses}}}
- annotate ingress/a-ui tailscale.com/tags=tag:other
- expect problem ingress/a-ui HostSettingsDiffer "Ingress default/b-api"
- stays tailnet: {services: {shop: {tags: [tag:k8s]}}}
- annotate ingress/b-api tailscale.com/tags=tag:other
- expect ready ingress/a-ui ingress/b-api
- expect tailnet: {services: {shop: {tags: [tag:other], addrs: $addresses}}}
