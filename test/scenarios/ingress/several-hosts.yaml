# Each host has its own name, certificate and rules. One that is taken holds up no other.
- core
- group ingress
- backend web
- ingress first --host=taken
- expect ready ingress/first
- ingress web:
    spec:
      tls: [{hosts: [shop, taken]}, {hosts: [blog]}]
      rules:
        - host: blog
          http:
            paths: [{path: /posts, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]
- expect ingress/web:
    status: {loadBalancer: {ingress: [{hostname: blog.example.ts.net}, {hostname: shop.example.ts.net}]}}
- expect problem ingress/web HostnameTaken "Ingress default/first"
- expect proxies ingress:
    serves:
      shop: {Web: {"shop.example.ts.net:443": {Handlers: !only {/: {}}}}}
      blog: {Web: {"blog.example.ts.net:443": {Handlers: !only {/: {}, /posts: {}}}}}
- expect tailnet:
    certificates: {shop: 1, blog: 1}

- ingress web --host=shop
- expect tailnet:
    services: !only {shop: {}, taken: {}}
