# A class that turns invalid or vanishes leaves the running group as it is, and its traffic is still looked after.
- core
- flags --default-proxy-class=standard

# The default class is waited for like any other.
- group ingress --replicas=1
- expect problem proxygroup/ingress ProxyClassNotFound "standard"
- stays gone statefulset secret/tailscale/ingress-0
- apply:
    kind: ProxyClass
    metadata: {name: standard}
    spec: {metrics: {enable: true}, statefulSet: {pod: {labels: {team: edge}}}}
- expect ready proxygroup/ingress
- expect pod/tailscale/ingress-0:
    metadata: {uid: !capture pod, labels: {team: edge}}

- snapshot
- patch proxyclass/standard:
    spec: {statefulSet: {pod: {labels: {team: other}, tailscaleContainer: {image: "Not An Image"}}}}
- expect problem proxyclass/standard ProxyClassInvalid "tailscaleContainer.image"
- expect problem proxygroup/ingress ProxyClassInvalid "tailscaleContainer.image"

- patch proxyclass/standard:
    spec: {statefulSet: {pod: {tailscaleContainer: {image: "tailscale/k8s-proxy:v1.102.5"}}}}
- expect ready proxyclass/standard
- expect problem proxygroup/ingress ProxyGroupInvalid "runs the tailscale image"

- delete proxyclass/standard
- expect problem proxygroup/ingress ProxyClassNotFound
- backend web
- ingress web
- expect ready ingress/web
- expect unchanged statefulset/tailscale/ingress service/tailscale/ingress-metrics
- expect pod/tailscale/ingress-0:
    metadata: {uid: $pod, deletionTimestamp: null}
