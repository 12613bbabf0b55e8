# A proxy Pod is annotated after each change to its config, and only then.
- core

- group ingress --replicas=1
- backend web
- ingress web
- expect ready proxygroup/ingress ingress/web
- settle
- expect pod/tailscale/ingress-0:
    metadata:
      uid: !capture pod
      annotations: {tailsyncer.dev/config-version: !capture first}

# A new backend changes the ConfigMap alone.
- backend other
- ingress web --backend=other
- expect pod/tailscale/ingress-0:
    metadata: {annotations: {tailsyncer.dev/config-version: !not $first}}
- settle
- expect configmap/tailscale/ingress-ingress-config:
    metadata: {resourceVersion: !capture shared}
- expect secret/tailscale/ingress-0-config:
    metadata: {resourceVersion: !capture own}
- expect pod/tailscale/ingress-0:
    metadata:
      uid: $pod
      annotations: {tailsyncer.dev/config-version: "$own,$shared"}
- stays

# The API server's proxies mount nothing, but are watched too, for their disruption budget's sake.
- group api --type=kube-apiserver --replicas=1:
    spec: {kubeAPIServer: {mode: noauth}}
- expect ready proxygroup/api
- stays configwatch --namespace=tailscale:
    - spec: {secret: api-0-config, configMap: null}
    - metadata: {ownerReferences: [{name: ingress-0, uid: $pod}]}
