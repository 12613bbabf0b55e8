# An object that goes to another controller is cleaned up, and its status is then left to that one.
- group ingress
- backend web
- ingress web
- service db
- expect ready ingress/web service/db
- patch ingress/web:
    spec: {ingressClassName: nginx}
- patch service/db:
    spec: {type: ClusterIP, loadBalancerClass: null}
- expect gone exposure vipservice
- expect ingress/web:
    status: {loadBalancer: {ingress: null}}
- expect service/db:
    status: {conditions: null}
- expect tailnet:
    services: null

- patch ingress/web --status:
    status: {loadBalancer: {ingress: [{hostname: web.example.com}]}}
- stays ingress/web:
    status: {loadBalancer: {ingress: [{hostname: web.example.com}]}}
