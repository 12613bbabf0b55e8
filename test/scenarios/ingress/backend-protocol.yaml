# Another controller's annotation, on the Ingress or on its Service, says how to speak to the backend.
- group ingress
- backend web
- expect service/web:
    spec: {clusterIP: !capture ip}
- ingress web:
    metadata: {annotations: {nginx.ingress.kubernetes.io/backend-protocol: HTTPS}}
- expect ready ingress/web
- expect proxies ingress:
    serves: {web: {Web: {"web.example.ts.net:443": {Handlers: {/: {Proxy: "https+insecure://$ip:80/"}}}}}}
- expect events ingress/web: null

# The Service's annotation comes first, and the Ingress says that its own is overruled.
- annotate service/web konghq.com/protocol=http
- expect proxies ingress:
    serves: {web: {Web: {"web.example.ts.net:443": {Handlers: {/: {Proxy: "http://$ip:80/"}}}}}}
- expect problem ingress/web BackendProtocolDiffers konghq.com/protocol

- annotate service/web konghq.com/protocol-
- ingress php --group=none:
    metadata: {annotations: {nginx.ingress.kubernetes.io/backend-protocol: FCGI}}
- expect problem ingress/php InvalidIngressBackend "asks for fcgi"
- expect ingress/php:
    status: {loadBalancer: {ingress: null}}
