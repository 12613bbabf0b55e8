# An ingress group in userspace is admitted at the restricted level, and serves Ingresses and TCP Services.
- core

- label namespace/tailscale pod-security.kubernetes.io/enforce=restricted
- group ingress:
    metadata: {annotations: {tailsyncer.dev/userspace: "true"}}
- expect ready proxygroup/ingress
- expect pod/tailscale/ingress-0:
    spec:
      initContainers: null
      securityContext: {runAsNonRoot: true}
      containers: [{env: {TS_USERSPACE: {value: "true"}, TS_INGRESS_PROXIES_CONFIG_PATH: null}}]

- backend web
- ingress web
- service db
- expect service/db:
    spec: {clusterIP: !capture db}
- expect proxies ingress:
    advertises: [db, web]
    serves: {db: {TCP: {"80": {TCPForward: "$db:80"}}}}
    maps: null

# The same group can be given the kernel back.
- label namespace/tailscale pod-security.kubernetes.io/enforce=privileged
- group ingress
- expect proxies ingress:
    advertises: [db, web]
    maps: {db: {IPv4Mapping: {ClusterIP: $db}}}
- expect pod/tailscale/ingress-0:
    spec:
      securityContext: {runAsNonRoot: null}
      containers: [{securityContext: !only {privileged: true}}]
- expect tailnet:
    keysMinted: 2
