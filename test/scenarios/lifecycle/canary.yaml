# A canary never claims a name. One that had it keeps the address for the Ingress that it stands beside.
- group ingress --replicas=1
- backend web
- ingress canary --host=shop
- expect ready ingress/canary
- expect tailnet:
    services: {shop: {addrs: !capture shop}}
- annotate ingress/canary nginx.ingress.kubernetes.io/canary=true
- ingress solo --group=none:
    metadata: {annotations: {nginx.ingress.kubernetes.io/canary: "true"}}
- expect problem ingress/canary CanaryIngress
- expect problem ingress/solo CanaryIngress
- expect problem vipservice/shop Retained
- ingress shop
- expect ready ingress/shop
- expect tailnet:
    services: {shop: {addrs: $shop}}
- delete ingress/shop
- expect gone vipservice dedicatedproxy exposure
