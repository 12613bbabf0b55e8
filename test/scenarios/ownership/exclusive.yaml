# A cluster can keep its names to itself, and mark the ones that nobody chose.
- flags --exclusive --hostname-suffix=staging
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
- tailnet leave shop production
