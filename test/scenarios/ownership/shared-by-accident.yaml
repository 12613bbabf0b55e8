# A name that is shared already stays so, and says so until that is meant. Made exclusive
# by its annotation, it stays with the cluster that had it first.
- flags --exclusive=false
- group ingress
- backend web
- tailnet join web production
- ingress web
- ingress ours
- expect ready ingress/web ingress/ours
- tailnet join ours staging
- tailnet put web: {tags: [tag:production]}

- reconfigure
- expect problem ingress/web SharedHostname production
- expect problem ingress/ours SharedHostname staging
- stays ready ingress/web ingress/ours
- stays tailnet:
    services: {web: {owners: !contains [production, $us], tags: [tag:production]}, ours: {owners: !contains [$us, staging]}}
- annotate ingress/ours tailsyncer.dev/exclusive=false
- expect ingress/ours:
    metadata: {annotations: {tailsyncer.dev/status: null}}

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
