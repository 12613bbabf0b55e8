# A name that its holder moves to another tailnet is released and claimed anew.
- tailnet-resource partner
- group ingress --replicas=1
- group partner --replicas=1:
    spec: {tailnet: partner}
- service db
- expect ready service/db proxygroup/partner
- service db --group=partner
- expect vipservice/db:
    spec: {tailnet: partner, fqdn: db.partner.ts.net}
- expect ready service/db
- expect tailnet:
    services: null
- on partner
- expect tailnet:
    services: {db: {addrs: !capture addresses}}

# A group that is made anew on the wrong tailnet costs no address.
- delete proxygroup/partner
- expect gone proxygroup/partner
- group partner --replicas=1
- expect problem service/db OnAnotherTailnet "an address on Tailnet partner"
- expect ready proxygroup/partner
- stays proxies partner:
    advertises: null
- delete proxygroup/partner
- expect gone proxygroup/partner
- group partner --replicas=1:
    spec: {tailnet: partner}
- expect ready service/db
- expect tailnet:
    services: {db: {addrs: $addresses}}
