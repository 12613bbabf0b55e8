# A shared name says so until that is meant. Made exclusive, it stays with the cluster that had it first.
- group ingress
- backend web
- tailnet join web production
- ingress web
- ingress ours
- expect problem ingress/web SharedHostname production
- annotate ingress/web tailsyncer.dev/exclusive=false
- expect ingress/web:
    metadata: {annotations: {tailsyncer.dev/status: null}}

- expect ready ingress/web ingress/ours
- tailnet join ours staging
- annotate ingress/web tailsyncer.dev/exclusive=true
- annotate ingress/ours tailsyncer.dev/exclusive=true
- expect problem ingress/web InvalidTailscaleService production
- expect problem ingress/ours InvalidTailscaleService staging
- expect proxies ingress:
    advertises: [ours]
- expect tailnet:
    services: {web: {owners: [production]}}
- tailnet delete web
- tailnet leave ours staging
