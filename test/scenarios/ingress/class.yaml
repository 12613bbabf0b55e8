# The class name is a setting, and the class must be the right one.
- flags --ingress-class=private
- group ingress
- backend web
- ingress other
- ingress web:
    spec: {ingressClassName: private}
- expect problem ingress/web InvalidIngressClass "does not exist"
- apply:
    kind: IngressClass
    metadata: {name: private}
    spec: {controller: example.com/nginx}
- expect problem ingress/web InvalidIngressClass tailscale.com/ts-ingress
- delete ingressclass/private
- expect gone ingressclass/private
- apply:
    kind: IngressClass
    metadata: {name: private}
    spec: {controller: tailscale.com/ts-ingress}
- expect ready ingress/web
- stays tailnet:
    services: !only {web: {}}

- annotate ingressclass/private ingressclass.kubernetes.io/is-default-class=true
- expect problem ingress/web InvalidIngressClass default
- stays ready ingress/web
