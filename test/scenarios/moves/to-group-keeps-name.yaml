# The incumbent keeps its name when it moves from a device to a group.
- group ingress --replicas=1
- backend shop/web
- backend other/web
- ingress shop/web --group=none --host=shop
- expect ready ingress/shop/web
- ingress other/web --host=shop
- expect problem ingress/other/web DeviceHasName
- annotate ingress/shop/web tailscale.com/proxy-group=ingress
- expect vipservice/shop:
    spec: {holder: {namespace: shop}}
- expect problem ingress/other/web HostnameTaken "held by Ingress shop/web"
