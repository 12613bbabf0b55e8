# A Role has only the rights to Secrets that its proxies' image uses.
- group ingress --replicas=1
- group egress --replicas=1
- group relay --type=peer-relay --replicas=1
- group k8s --type=kube-apiserver --replicas=1:
    spec: {kubeAPIServer: {mode: noauth}}
- apply: {kind: Recorder, metadata: {name: audit}, spec: {enableUI: true}}
- service db
- expect ready proxygroup/ingress proxygroup/egress proxygroup/relay proxygroup/k8s recorder/audit service/db
- expect role/tailscale/egress:
    rules: [{resources: [events]}, {resourceNames: [egress-0], verbs: [get, patch, update]}]
- expect role/tailscale/relay:
    rules: [{resources: [events]}, {resourceNames: [relay-0], verbs: [get, patch, update]}]
- expect role/tailscale/audit:
    rules: [{resourceNames: [audit-0], verbs: [get, patch, update]}, {resources: [events]}]
- expect role/tailscale/k8s:
    rules:
      - {resources: [events]}
      - {resourceNames: [k8s-0-config], verbs: [get, watch]}
      - {resourceNames: [k8s-0, k8s.example.ts.net], verbs: [get, patch, update]}

# An image that is not known to read certificates by name lists Secrets, while its group has a certificate to share.
- reconfigure --proxy-image=tailscale/tailscale:stable
- expect pod/tailscale/ingress-0:
    spec: {containers: [{image: "tailscale/tailscale:stable"}]}
- expect role/tailscale/ingress:
    rules: [{resources: [events]}, {resourceNames: [ingress-0], verbs: [get, patch, update]}]
- backend web
- ingress web
- expect ready ingress/web
- expect role/tailscale/ingress:
    rules:
      - {resourceNames: null, verbs: [list]}
      - {resources: [events]}
      - {resourceNames: [ingress-0, web.example.ts.net], verbs: [get, patch, update]}

# The right lasts as long as the last such Pod.
- freeze ingress-0
- reconfigure
- expect statefulset/tailscale/ingress:
    spec: {template: {spec: {containers: [{image: !lacks stable}]}}}
- stays role/tailscale/ingress:
    rules: !contains [{verbs: [list]}]
- thaw ingress-0
- expect role/tailscale/ingress:
    rules: [{resources: [events]}, {resourceNames: [ingress-0, web.example.ts.net], verbs: [get, patch, update]}]
- expect ready ingress/web
