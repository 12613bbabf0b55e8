# Rules may give no host, the short name or the full one. The scheme follows the
# Service's port, however the Ingress refers to it.
- core
- group ingress
- backend web:
    spec:
      ports:
        - {name: http, port: 80}
        - {name: https, port: 8443}
        - {name: standard, port: 443}
        - {name: declared, port: 9000, appProtocol: https}
- expect service/web:
    spec: {clusterIP: !capture ip}
- ingress web:
    metadata:
      annotations: {tailscale.com/tags: " tag:web , tag:k8s,", argocd.argoproj.io/sync-wave: "2", tailscale.com/funnel: "false"}
    spec:
      rules:
        - http:
            paths: [{path: /by-number, pathType: Prefix, backend: {service: {name: web, port: {number: 8443}}}}]
        - host: web
          http:
            paths: [{path: /by-name, pathType: Prefix, backend: {service: {name: web, port: {name: standard}}}}]
        - host: web.example.ts.net
          http:
            paths: [{path: "/a b", pathType: Prefix, backend: {service: {name: web, port: {name: declared}}}}]
        - host: web
- expect ready ingress/web
- expect proxies ingress:
    serves:
      web:
        Web:
          web.example.ts.net:443:
            Handlers: !only
              /: {Proxy: "http://$ip:80/"}
              /by-number: {Proxy: "https+insecure://$ip:8443/by-number"}
              /by-name: {Proxy: "https+insecure://$ip:443/by-name"}
              /a b: {Proxy: "https+insecure://$ip:9000/a%20b"}
- expect tailnet:
    services: {web: {tags: [tag:k8s, tag:web]}}
- expect ingress/web:
    metadata: {annotations: !lacks tailsyncer.dev/status}

# With no spec.tls the name is made up, and the old one goes.
- ingress web:
    spec: {tls: null}
- expect tailnet:
    services: !only {default-web-ingress: {tags: [tag:k8s]}}
