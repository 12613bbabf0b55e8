# The incumbent keeps its name when it turns Funnel on.
- flags --ungrouped=group
- group ingress --replicas=1
- backend shop/web
- backend other/web
- ingress shop/web --group=none --host=shop
- expect ready ingress/shop/web
- ingress other/web --host=shop
- expect problem ingress/other/web HostnameTaken
- annotate ingress/shop/web tailscale.com/funnel=true
- expect tailnet:
    devices: {shop: {}}
- expect ingress/shop/web:
    status: {loadBalancer: {ingress: [{hostname: shop.example.ts.net}]}}
- expect problem ingress/other/web DeviceHasName
- stays tailnet: {services: null}
