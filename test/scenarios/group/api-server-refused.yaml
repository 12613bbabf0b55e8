# A kube-apiserver group is told when its name is not free, or its class does not suit it.
- tailnet join shared other-cluster
- group k8s --type=kube-apiserver --replicas=1:
    spec: {kubeAPIServer: {mode: noauth, hostname: shared}}
- expect problem proxygroup/k8s KubeAPIServerProxyInvalid "shared"
- stays tailnet:
    services: {shared: {owners: [other-cluster]}}

- group ingress --replicas=1
- backend web
- ingress web
- expect ready ingress/web
- group k8s --type=kube-apiserver --replicas=1:
    spec: {kubeAPIServer: {mode: noauth, hostname: web}}
- expect problem proxygroup/k8s HostnameTaken
- stays proxies k8s:
    advertises: []

- apply:
    kind: ProxyClass
    metadata: {name: with-init}
    spec: {statefulSet: {pod: {tailscaleInitContainer: {image: busybox}}}}
- group other --type=kube-apiserver:
    spec: {proxyClass: with-init, kubeAPIServer: {mode: noauth}}
- expect problem proxygroup/other ProxyGroupInvalid "has no init container"
- stays gone statefulset/tailscale/other
