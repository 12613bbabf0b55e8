# A Service is exposed by annotation, or as a load balancer with no class if the
# administrator says so. One that cannot be says why.
- group ingress
- backend exposed:
    metadata: {annotations: {tailscale.com/proxy-group: ingress, tailscale.com/expose: "true"}}
- service classless:
    spec: {loadBalancerClass: null}
- backend headless:
    metadata: {annotations: {tailscale.com/proxy-group: ingress, tailscale.com/expose: "true"}}
    spec: {clusterIP: None}
- service misnamed --host=under_score
- expect ready service/exposed
- expect problem service/headless IngressSvcInvalid spec.clusterIP
- expect service/misnamed:
    status: {conditions: {TailscaleIngressSvcValid: {status: "False", message: !contains tailscale.com/hostname}}}
- stays tailnet:
    services: !only {default-exposed: {}}
- expect service/exposed:
    status: {loadBalancer: {ingress: null}}
- expect service/classless:
    status: {conditions: null}

- reconfigure --default-load-balancer
- expect ready service/classless
