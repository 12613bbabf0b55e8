# A Tailscale Service that is deleted in the admin console is back after the next
# drift check, and the proxies learn its new address.
- group ingress
- service db
- expect ready service/db
- tailnet delete db
- wait drift
- expect tailnet:
    services: {db: {owners: [$us], addrs: [!capture address, !not null]}}
- expect service/db:
    status: {loadBalancer: {ingress: [{ip: $address}]}}
- expect proxies ingress:
    maps: {db: {IPv4Mapping: {TailscaleServiceIP: $address}}}
