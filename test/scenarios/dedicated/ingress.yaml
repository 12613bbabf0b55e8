# An Ingress that names no group gets a device of its own, and keeps it through every edit.
- core
- backend web
- expect service/web:
    metadata: {labels: null, finalizers: null}
    spec: {clusterIP: !capture backend}
- ingress web --group=none
- expect ingress/web:
    metadata: {annotations: !lacks tailsyncer.dev/status}
    status: {loadBalancer: {ingress: [{hostname: web.example.ts.net, ports: [{port: 443}]}]}}
- expect tailnet:
    services: null
    devices: !only {web: {id: !capture device, tags: ["tag:k8s"]}}
    keysMinted: 1
- expect secret/tailscale/ts-web-ca747290e7-0-config:
    data:
      serve-config: !only
        TCP: !only {"443": {HTTPS: true}}
        Web: !only {"$${TS_CERT_DOMAIN}:443": {Handlers: {/: {Proxy: !contains $backend}}}}
- expect pod/tailscale/ts-web-ca747290e7-0:
    metadata: {uid: !capture pod}
    spec: {initContainers: null, containers: [{securityContext: {privileged: false}}]}
- expect role/tailscale/ts-web-ca747290e7:
    rules: !lacks [{verbs: !contains list}]
- stays

# Funnel and the redirect need no new Pod.
- annotate ingress/web tailscale.com/funnel=true tailscale.com/http-redirect=true
- expect secret/tailscale/ts-web-ca747290e7-0-config:
    data:
      serve-config:
        AllowFunnel: !only {"$${TS_CERT_DOMAIN}:443": true, "$${TS_CERT_DOMAIN}:80": true}
        Web: {"$${TS_CERT_DOMAIN}:80": {Handlers: {/: {Redirect: !contains "301:https://"}}}}
- expect ingress/web:
    status: {loadBalancer: {ingress: [{ports: [{port: 443}, {port: 80}]}]}}
- expect dedicatedproxy/ts-web-ca747290e7:
    status: {conditions: {Ready: {status: "True", message: !contains '"nodeAttrs": [{"target": ["tag:k8s"], "attr": ["funnel"]}]'}}}
- stays pod/tailscale/ts-web-ca747290e7-0:
    metadata: {uid: $pod}

# Forwarding takes a privileged Pod, which would pass a probe on.
- annotate ingress/web tailscale.com/experimental-forward-cluster-traffic-via-ingress=true tailscale.com/tags=tag:web
- expect pod/tailscale/ts-web-ca747290e7-0:
    spec:
      containers:
        - securityContext: {privileged: true}
          readinessProbe: null
          env: {EXPERIMENTAL_ALLOW_PROXYING_CLUSTER_TRAFFIC_VIA_INGRESS: {value: "true"}}
- expect ready dedicatedproxy/ts-web-ca747290e7 ingress/web
- expect tailnet:
    devices: !only {web: {id: $device, tags: ["tag:web"]}}

# Taking it out of our class lets go of it.
- patch ingress/web:
    spec: {ingressClassName: nginx}
- expect ingress/web:
    metadata: {labels: null, finalizers: null}
    status: {loadBalancer: {ingress: null}}
- expect nothing left
