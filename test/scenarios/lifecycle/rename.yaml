# A renamed object gives its old name up.
- core
- group ingress
- backend web
- ingress web
- service db
- expect ready ingress/web service/db
- ingress web --host=shop
- service db --host=orders
- expect tailnet:
    services: !only {shop: {}, orders: {}}
- expect proxies ingress:
    advertises: [orders, shop]
- expect ingress/web:
    status: {loadBalancer: {ingress: [{hostname: shop.example.ts.net}]}}
- expect gone vipservice/web vipservice/db
