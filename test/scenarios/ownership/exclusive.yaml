# A cluster keeps its names to itself, and can mark the ones that nobody chose.
- flags --hostname-suffix=staging
- group ingress
- backend web
- tailnet join shop production
- ingress shop
- ingress web:
    spec: {tls: null}
- service db:
    metadata: {annotations: {tailscale.com/hostname: null}}
- expect ready ingress/web service/db
- expect problem ingress/shop InvalidTailscaleService
- expect tailnet:
    services: !only
      shop: {owners: [production]}
      default-web-ingress-staging: {annotations: {tailscale.com/owner-references: !contains '"resource"'}}
      default-db-staging: {}

- annotate ingress/shop tailsyncer.dev/exclusive=false
- expect ready ingress/shop
- annotate ingress/web tailsyncer.dev/failover=true
- expect tailnet:
    services: {default-web-ingress-staging: {annotations: {tailscale.com/owner-references: !lacks '"resource"'}}}
- reconfigure --exclusive=false --hostname-suffix=staging
- expect tailnet:
    services: {default-db-staging: {annotations: {tailscale.com/owner-references: !lacks '"resource"'}}}
- tailnet leave shop production
