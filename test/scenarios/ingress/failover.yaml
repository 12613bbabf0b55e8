# An Ingress that opts in is advertised only while a backend is ready.
- group ingress
- backend web
- ingress always
- ingress web:
    metadata: {annotations: {tailsyncer.dev/failover: "true"}}
- expect ready ingress/web ingress/always

- endpoints web unready
- expect proxies ingress:
    advertises: [always]
- expect problem ingress/web NoReadyEndpoints
- endpoints web ready
- expect proxies ingress:
    advertises: [always, web]
