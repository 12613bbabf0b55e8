# Under a wrong --operator-namespace the proxies and certificates stay where they are, and go on serving.
- only offline
- group ingress --replicas=1
- group egress --replicas=1
- apply: {kind: Connector, metadata: {name: exit}, spec: {exitNode: true}}
- backend web
- ingress web
- ingress solo --group=none
- egress out --committed
- expect ready ingress/web ingress/solo service/out connector/exit
- expect tailnet:
    services: {web: {addrs: !capture web}}
    devices: {ingress-0: {id: !capture replica}, solo: {id: !capture solo}}

- apply: {kind: Namespace, metadata: {name: typo}}
- reconfigure --operator-namespace=typo
- expect problem proxygroup/ingress WrongNamespace "in namespace tailscale"
- expect problem connector/exit WrongNamespace
- expect problem ingress/solo WrongNamespace
- wait 20m
- stays gone secret --namespace=typo --selector=tailscale.com/secret-type
- stays proxies ingress: {advertises: [web]}

- reconfigure
- expect ready ingress/web ingress/solo service/out connector/exit
- stays tailnet:
    services: !only {web: {addrs: $web}}
    devices: {ingress-0: {id: $replica}, solo: {id: $solo}}
    certificates: {web: 1}
    keysMinted: 4
