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
      - {resourceNames: null, verbs: [list]}
      - {resources: [events]}
      - {resourceNames: [k8s-0-config], verbs: [get, watch]}
      - {resourceNames: [k8s-0, k8s.example.ts.net], verbs: [get, patch, update]}

# An ingress group lists Secrets only while it has a certificate to share.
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
