# The routers' Secret and the RouterConfig come back, and the Secret is never taken from someone else.
- flags --allow-own-certificates
- apply: {kind: Secret, metadata: {namespace: tailscale, name: ingress-router}, stringData: {mine: "yes"}}
- group ingress --router
- backend web
- certificate wiki-tls wiki.example.com
- ingress wiki:
    spec: {tls: [{hosts: [wiki.example.com], secretName: wiki-tls}]}
- expect problem proxygroup/ingress NameCollision "Secret tailscale/ingress-router"
- stays secret/tailscale/ingress-router: {data: !only {mine: "yes"}}
- delete secret/tailscale/ingress-router
- expect ready ingress/wiki proxygroup/ingress vipservice/wiki
- expect router ingress: {certificates: 2}

- settle
- snapshot
- delete routerconfig/ingress
- expect routerconfig/ingress: {status: {written: !contains wiki}}
- expect router ingress: {certificates: 2}
- expect unchanged ingress/wiki configmap/tailscale/ingress-ingress-config secret/tailscale/ingress-0-config

# A replica whose router has stopped gives up the names that need it, and no other.
- ingress plain
- expect proxies ingress: {advertises: [plain, wiki]}
- patch pod/tailscale/ingress-1 --status:
    status: {initContainerStatuses: [{name: router, image: router, imageID: "", ready: false, restartCount: 1}]}
- expect proxy ingress-1: {advertises: [plain]}
- stays proxy ingress-0: {advertises: [plain, wiki]}
- patch pod/tailscale/ingress-1 --status:
    status: {initContainerStatuses: [{name: router, image: router, imageID: "", ready: true, restartCount: 1}]}
- expect proxies ingress: {advertises: [plain, wiki]}

# After a bad edit, the domain goes on, and follows its backend. So it does while the name drains.
- annotate ingress/wiki tailscale.com/tags=no-tag
- expect problem ingress/wiki InvalidIngressConfiguration
- stays router ingress: {wiki: {"443": {listeners: {wiki.example.com: {certificates: !len 1, rules: [{backends: !len 1}]}}}}}
- freeze ingress-0
- delete ingress/wiki
- expect vipservice/wiki: {spec: {phase: Draining}}
- delete service/web
- expect router ingress: {wiki: {"443": {listeners: {wiki.example.com: {rules: [{backends: null}]}}}}}
- thaw ingress-0
- expect router ingress: !only {certificates: 0}
