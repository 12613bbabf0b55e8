# A headless backend is reached by name, on its Pods' port. An ExternalName one
# needs the administrator's leave.
- group ingress
- backend web:
    spec:
      clusterIP: None
      ports: [{name: http, port: 80, targetPort: 8080}, {name: admin, port: 81, targetPort: admin}]
- endpoints web ready:
    ports: [{name: http, port: 8080}, {name: admin, port: 9090}]
- apply:
    kind: Service
    metadata: {name: outside}
    spec: {type: ExternalName, externalName: files.example.com.}
- ingress web:
    spec:
      rules:
        - http:
            paths:
              - {path: /admin, pathType: Prefix, backend: {service: {name: web, port: {name: admin}}}}
              - {path: /files, pathType: Prefix, backend: {service: {name: outside, port: {number: 443}}}}
- expect problem ingress/web InvalidIngressBackend "needs an administrator"
- expect proxies ingress:
    serves:
      web:
        Web:
          web.example.ts.net:443:
            Handlers: !only
              /: {Proxy: "http://web.default.svc.cluster.local:8080/"}
              /admin: {Proxy: "http://web.default.svc.cluster.local:9090/admin"}
              /files: {Proxy: null}

- reconfigure --allow-external-name-backends
- expect proxies ingress:
    serves: {web: {Web: {"web.example.ts.net:443": {Handlers: {/files: {Proxy: "https+insecure://files.example.com:443/files"}}}}}}
