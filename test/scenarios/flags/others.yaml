# No other flag costs an address, a device or a certificate either.
- only offline
- group ingress --replicas=1
- backend web
- ingress web:
    metadata: {annotations: {tailsyncer.dev/retain: 1s}}
- ingress solo --group=none
- expect ready ingress/web ingress/solo
- expect tailnet:
    services: {web: {addrs: !capture web}}
    devices: {ingress-0: {id: !capture replica}, solo: {id: !capture solo}}

- reconfigure --max-retention=0s --max-claims-per-namespace=1 --max-dedicated-per-namespace=0 --default-proxy-class=typo --cluster-domain=typo
- wait 30s
- stays ready ingress/web ingress/solo
- reconfigure --proxy-tags=tag:typo --operator-id=typo --exclusive=false
- wait 30s
- stays ready ingress/web ingress/solo
- reconfigure
- expect ready ingress/web ingress/solo
- stays tailnet:
    services: !only {web: {addrs: $web, owners: [$us]}}
    devices: !only {ingress-0: {id: $replica}, solo: {id: $solo}}
    certificates: {web: 1}
