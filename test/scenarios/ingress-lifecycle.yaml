# An Ingress gets a name on the tailnet, and leaves nothing behind.
- core

- group ingress
- backend web
- expect service/web:
    spec: {clusterIP: !capture backend}

# The name is not advertised until it has a certificate.
- hold certificates
- ingress web
- expect tailnet:
    services:
      web: {ports: [tcp:443], tags: [tag:k8s], owners: [$us]}
- expect proxies ingress:
    advertises: []
    serves:
      web:
        Web:
          web.example.ts.net:443:
            Handlers:
              /: {Proxy: "http://$backend:80/"}
- stays ingress/web:
    status: {loadBalancer: {ingress: null}}

- release certificates
- expect ingress/web:
    status:
      loadBalancer:
        ingress: [{hostname: web.example.ts.net, ports: [{port: 443, protocol: TCP}]}]
- expect proxies ingress:
    advertises: [web]
- expect ready vipservice/web proxygroup/ingress
- stays

- delete ingress/web
- expect gone ingress/web vipservice/web
- expect tailnet:
    services: null
    certificates: {web: 1}
    keysMinted: 2
- delete proxygroup/ingress
- expect nothing left
