# Ingresses and Services of other controllers are left alone.
- core
- flags --ungrouped=ignore

- stop
- group ingress
- backend web
- apply:
    - kind: Ingress
      metadata: {name: nginx}
      spec:
        ingressClassName: nginx
        defaultBackend: {service: {name: web, port: {number: 80}}}
      status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}
    # With no group, these two are left to the stock operator.
    - kind: Ingress
      metadata: {name: standalone}
      spec:
        ingressClassName: tailscale
        defaultBackend: {service: {name: web, port: {number: 80}}}
      status: {loadBalancer: {ingress: [{hostname: standalone.example.ts.net}]}}
    - kind: Service
      metadata: {name: standalone, annotations: {tailscale.com/expose: "true"}}
      spec: {ports: [{port: 80}]}
    - kind: Service
      metadata: {name: cloud}
      spec: {type: LoadBalancer, ports: [{port: 80}]}
      status: {loadBalancer: {ingress: [{ip: 192.0.2.2}]}}
    # The annotation earns these two a finalizer, but their status is not ours.
    - kind: Ingress
      metadata: {name: annotated, annotations: {tailscale.com/proxy-group: ingress}}
      spec:
        ingressClassName: nginx
        defaultBackend: {service: {name: web, port: {number: 80}}}
      status: {loadBalancer: {ingress: [{ip: 192.0.2.3}]}}
    - kind: Service
      metadata: {name: annotated, annotations: {tailscale.com/proxy-group: ingress}}
      spec: {type: LoadBalancer, loadBalancerClass: example.com/other, ports: [{port: 80}]}
      status: {loadBalancer: {ingress: [{ip: 192.0.2.4}]}}
- snapshot

- start
- ingress web
- expect ready ingress/web
- expect tailnet:
    services: !only {web: {}}
- delete ingress/web
- expect gone ingress/web

- expect unchanged ingress/nginx ingress/standalone service/standalone service/cloud service/web
- stays ingress/annotated:
    status: {loadBalancer: {ingress: [{ip: 192.0.2.3}]}}
- stays service/annotated:
    status: {loadBalancer: {ingress: [{ip: 192.0.2.4}]}, conditions: null}
