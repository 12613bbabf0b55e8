# We join another cluster's Tailscale Service, keep what is theirs, repair our
# entry if it is lost, and leave without deleting.
- group ingress
- backend web
- tailnet join web east
- tailnet put web:
    displayName: The shop
    annotations:
      example.com/team: shop
      tailscale.com/owner-references: '{"ownerRefs":[{"operatorID":"east","region":"east"}]}'
- expect tailnet:
    services: {web: {addrs: !capture addresses}}
- ingress web:
    metadata: {annotations: {tailsyncer.dev/exclusive: "false"}}
- expect ready ingress/web
- expect vipservice/web:
    status: {coOwners: [east]}

- tailnet leave web $us
- wait drift
- expect tailnet:
    services: {web: {owners: !contains [east, $us]}}

- delete ingress/web
- expect gone ingress/web
- expect tailnet:
    services:
      web:
        owners: [east]
        addrs: $addresses
        displayName: The shop
        annotations: {example.com/team: shop, tailscale.com/owner-references: !contains '"region":"east"'}
- tailnet delete web
