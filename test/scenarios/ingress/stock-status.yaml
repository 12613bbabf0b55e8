# During a takeover, a name that is not ready yet takes no port out of the status that the stock operator wrote.
- only offline
- group ingress
- backend web
- hold certificates
- apply:
    kind: Ingress
    metadata:
      name: web
      finalizers: [tailscale.com/ingress-pg-finalizer]
      annotations: {tailscale.com/proxy-group: ingress, tailscale.com/http-endpoint: enabled}
    spec:
      ingressClassName: tailscale
      tls: [{hosts: [web]}]
      defaultBackend: {service: {name: web, port: {number: 80}}}
    status: {loadBalancer: {ingress: [{hostname: web.example.ts.net, ports: [{port: 443, protocol: TCP}, {port: 80, protocol: TCP}]}]}}
- expect problem ingress/web WaitingForCertificate
- expect ingress/web: {status: {loadBalancer: {ingress: [{ports: [{port: 443}, {port: 80}]}]}}}

- patch ingress/web: {metadata: {finalizers: [metacontroller.io/decoratorcontroller-tailsyncer-ingress]}}
- expect ingress/web: {status: {loadBalancer: {ingress: [{ports: [{port: 80}]}]}}}
- release certificates
- expect ready ingress/web
