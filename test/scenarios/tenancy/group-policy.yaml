# A ProxyGroupPolicy limits the groups of its namespace, for names already served too.
- group ingress
- group egress
- backend web
- ingress web
- egress db
- service other/free
- expect ready ingress/web
- apply:
    kind: ProxyGroupPolicy
    metadata: {name: limits}
    spec: {ingress: [private]}
- expect problem ingress/web PolicyDenied private
- expect problem service/db PolicyDenied none
- expect proxies ingress:
    advertises: [free]
    serves: null
- expect proxies egress:
    egress: null

- apply:
    kind: ProxyGroupPolicy
    metadata: {name: more}
    spec: {ingress: [ingress], egress: [egress]}
- expect ready ingress/web
- expect proxies egress:
    egress: !not null
