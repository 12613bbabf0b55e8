# A Tailscale Service that loses its owners is ours again, as its address proves.
# One that was made anew is not, and its old address is dropped.
- group ingress
- service db
- expect ready service/db
- expect tailnet:
    services: {db: {addrs: !capture addresses}}
- tailnet put db:
    annotations: null
- wait drift
- expect tailnet:
    services: {db: {owners: [$us], addrs: $addresses}}
- expect ready service/db

- tailnet delete db
- tailnet put db:
    annotations: {tailscale.com/owner-references: '{"ownerRefs":[{"operatorID":"east","resource":{"kind":"Ingress","name":"theirs"}}]}'}
- wait drift
- expect problem service/db InvalidTailscaleService "Ingress theirs of operator east"
- expect service/db: &no-address
    status: {loadBalancer: {ingress: null}}
- expect proxies ingress: &withdrawn
    advertises: null
    maps: null

- tailnet put db:
    annotations: null
- wait drift
- expect problem service/db InvalidTailscaleService "no operator owns it"
- expect service/db: *no-address
- expect proxies ingress: *withdrawn
- tailnet delete db
- wait drift
- expect ready service/db
