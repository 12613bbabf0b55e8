# Three replicas, then one, then none: three keys are minted and no device is left.
- core

- group ingress --replicas=3
- expect proxygroup/ingress:
    status:
      conditions:
        Ready: {status: "True"}
        ProxyGroupReady: {status: "True", reason: ProxyGroupReady}
        ProxyGroupAvailable: {status: "True", reason: ProxyGroupAvailable}
      devices:
        - {hostname: ingress-0, tailnetIPs: !len 2}
        - {hostname: ingress-1}
        - {hostname: ingress-2}
- expect tailnet:
    devices: !only {ingress-0: {tags: [tag:k8s]}, ingress-1: {}, ingress-2: {}}
- expect proxies ingress:
    config: {AuthKey: null}
- expect pod/tailscale/ingress-0:
    metadata:
      uid: !capture first
      labels:
        tailscale.com/managed: "true"
        tailscale.com/parent-resource-type: proxygroup
        tailscale.com/parent-resource: ingress
    spec:
      containers: [{image: "tailscale/tailscale:v1.106.5"}]
- stays

- group ingress --replicas=1
- expect gone secret/tailscale/ingress-1 secret/tailscale/ingress-1-config secret/tailscale/ingress-2 secret/tailscale/ingress-2-config
- expect tailnet:
    devices: !only {ingress-0: {}}
- expect proxygroup/ingress:
    status: {devices: [{hostname: ingress-0}], identities: !len 1}
- stays pod/tailscale/ingress-0:
    metadata: {uid: $first}

- delete proxygroup/ingress
- expect nothing left
- expect tailnet:
    keysMinted: 3
