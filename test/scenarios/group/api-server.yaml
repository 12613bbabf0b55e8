# A kube-apiserver group has a name of its own, which no other cluster may share.
- core

# Auth mode waits for the ServiceAccount that may impersonate users.
- group k8s --type=kube-apiserver
- expect proxygroup/k8s:
    status:
      conditions:
        Ready: {reason: ProxyGroupInvalid, message: !contains kube-apiserver-auth-proxy}
        KubeAPIServerProxyValid: {status: "False", reason: KubeAPIServerProxyInvalid}
- stays gone statefulset exposure

- hold certificates
- apply:
    kind: ServiceAccount
    metadata: {name: kube-apiserver-auth-proxy, namespace: tailscale}
- expect tailnet:
    services: !only {k8s: {ports: [tcp:443], owners: [$us]}}
- expect proxy k8s-0:
    config: {APIServerProxy: {Mode: auth, IssueCerts: true, ServiceName: "svc:k8s"}, AdvertiseServices: null}
- expect proxy k8s-1:
    config: {APIServerProxy: {IssueCerts: false}}
- expect proxygroup/k8s:
    status:
      url: null
      conditions:
        Ready: {status: "False"}
        KubeAPIServerProxyValid: {status: "True"}
        KubeAPIServerProxyConfigured: {status: "False", reason: KubeAPIServerProxyNoBackends}
- release certificates
- expect proxygroup/k8s:
    status:
      url: https://k8s.example.ts.net
      conditions: {Ready: {status: "True"}, KubeAPIServerProxyConfigured: {status: "True"}}
- expect pod/tailscale/k8s-0:
    metadata: {uid: !capture first}
    spec:
      serviceAccountName: kube-apiserver-auth-proxy
      initContainers: null
      containers: [{image: "tailscale/k8s-proxy:v1.106.5", securityContext: null}]

# A new hostname is reloaded.
- group k8s --type=kube-apiserver:
    spec: {kubeAPIServer: {hostname: api}}
- expect proxygroup/k8s:
    status: {url: "https://api.example.ts.net"}
- expect tailnet:
    services: !only {api: {}}
- stays pod/tailscale/k8s-0:
    metadata: {uid: $first}

# A new mode is not, so it rolls the Pods.
- group k8s --type=kube-apiserver:
    spec: {kubeAPIServer: {hostname: api, mode: noauth}}
- expect pod/tailscale/k8s-0:
    metadata: {uid: !not $first}
    spec: {serviceAccountName: k8s}
- expect proxies k8s:
    advertises: [api]
    config: {APIServerProxy: {Mode: noauth}}
- expect rolebinding/tailscale/k8s:
    subjects: [{name: k8s}]
- expect ready proxygroup/k8s

# The group stays until its name is released.
- tailnet fail server-error delete_service
- delete proxygroup/k8s
- expect problem proxygroup/k8s ProxyGroupDeleting "VIPService api"
- tailnet recover
- expect gone proxygroup/k8s
- expect nothing left
