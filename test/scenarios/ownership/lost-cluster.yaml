# A lost cluster is evicted, from a shared name and from one that it had alone. Both keep their addresses.
- group ingress
- backend web
- tailnet join web east
- tailnet put shop:
    annotations: {tailscale.com/owner-references: '{"ownerRefs":[{"operatorID":"east","resource":{"kind":"Ingress","name":"shop"}}]}'}
- expect tailnet:
    services: {web: {addrs: !capture web}, shop: {addrs: !capture shop}}
- ingress web:
    metadata: {annotations: {tailsyncer.dev/exclusive: "false"}}
- ingress shop
- expect ready ingress/web
- expect problem ingress/shop InvalidTailscaleService

- reconfigure --lost-clusters=east
- wait drift
- annotate ingress/web tailsyncer.dev/exclusive=true
- expect tailnet:
    services:
      web: {owners: [$us], addrs: $web, annotations: {tailscale.com/owner-references: !contains '"resource"'}}
      shop: {owners: [$us], addrs: $shop}
- expect ready ingress/web ingress/shop
