# Each dedicated Ingress makes an ACME account, and the eleventh in three hours is told that it has to wait.
- only offline
- backend web
- ingress a --group=none
- ingress b --group=none
- ingress c --group=none
- ingress d --group=none
- ingress e --group=none
- ingress f --group=none
- ingress g --group=none
- ingress h --group=none
- ingress i --group=none
- ingress j --group=none
- expect ready ingress
- wait 10s
- ingress late --group=none
- expect problem ingress/late AccountLimit "name a ProxyGroup"
- expect ingress/a:
    metadata: {annotations: !lacks [tailsyncer.dev/status]}

# The proxy's certificate is counted when it appears in its state.
- expect dedicatedproxy/ts-a-2e9384388b:
    status: {certificate: {state: Pending}}
- patch secret/tailscale/ts-a-2e9384388b-0:
    stringData: {a.example.ts.net.crt: certificate}
- expect configmap --namespace=tailscale --selector=tailsyncer.dev/binder:
    - data: !len 1

- wait 20m
- expect ingress/late:
    metadata: {annotations: !lacks [tailsyncer.dev/status]}
