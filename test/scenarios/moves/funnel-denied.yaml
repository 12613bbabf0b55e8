# An Ingress that is denied Funnel is still served by its group, and follows further edits.
- flags --ungrouped=group
- group ingress --replicas=1
- apply: {kind: ExposurePolicy, metadata: {name: tenants}, spec: {namespaces: ["*"], funnel: [], dedicatedProxies: []}}
- backend web
- ingress web --group=none
- expect ready ingress/web
- annotate ingress/web tailscale.com/funnel=true
- expect problem ingress/web PolicyDenied
- stays tailnet:
    services: {web: {}}
- stays ready ingress/web
- annotate ingress/web tailscale.com/http-endpoint=enabled
- expect proxies ingress:
    serves: {web: {TCP: {"80": {}}}}
- patch exposurepolicy/tenants:
    spec: {dedicatedProxies: null}
- expect problem ingress/web PolicyDenied "Funnel"
- stays ready ingress/web
- patch exposurepolicy/tenants:
    spec: {funnel: null}
- expect tailnet:
    services: null
    devices: {web: {}}
- expect exposure: !len 1
