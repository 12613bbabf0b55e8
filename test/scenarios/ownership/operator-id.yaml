# A new operator ID takes the place of the old one.
- group ingress
- service db
- expect ready service/db
- expect tailnet:
    services: {db: {addrs: !capture addresses}}
- reconfigure --operator-id=west
- expect tailnet:
    services: {db: {owners: [west], addrs: $addresses}}
