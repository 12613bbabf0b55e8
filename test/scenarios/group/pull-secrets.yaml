# The ServiceAccount of every kind of Pod gets the pull secrets, keeps those of others, and a change restarts no Pod.
- core
- flags --proxy-image-pull-secrets=registry
- group ingress --replicas=1
- backend web
- ingress own --group=none
- apply:
    - {kind: Connector, metadata: {name: office}, spec: {subnetRouter: {advertiseRoutes: [192.0.2.0/24]}}}
    - {kind: PeerRelay, metadata: {name: edge}, spec: {}}
    - {kind: Recorder, metadata: {name: audit}, spec: {enableUI: true, statefulSet: {pod: {serviceAccount: {name: auditor}}}}}
    - {kind: DNSConfig, metadata: {name: ts-dns}, spec: {nameserver: {}}}
- expect ready proxygroup/ingress ingress/own connector/office recorder/audit dnsconfig/ts-dns
- expect serviceaccount --namespace=tailscale --selector=tailscale.com/parent-resource:
    - {imagePullSecrets: [{name: registry}]}
    - {imagePullSecrets: [{name: registry}]}
    - {imagePullSecrets: [{name: registry}]}
    - {imagePullSecrets: [{name: registry}]}
    - {imagePullSecrets: [{name: registry}]}
- expect serviceaccount/tailscale/auditor:
    imagePullSecrets: [{name: registry}]
- expect pod/tailscale/ingress-0:
    metadata: {uid: !capture pod}

- patch serviceaccount/tailscale/ingress:
    imagePullSecrets: [{name: platform}]
- expect serviceaccount/tailscale/ingress:
    imagePullSecrets: [{name: platform}, {name: registry}]
- reconfigure --proxy-image-pull-secrets=registry,mirror
- expect serviceaccount/tailscale/ingress:
    imagePullSecrets: [{name: platform}, {name: registry}, {name: mirror}]
- stays pod/tailscale/ingress-0:
    metadata: {uid: $pod}
