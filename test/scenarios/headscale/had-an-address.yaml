# A name that has had an address is not let go because the calls about it are no longer there.
- only offline
- tailnet-resource other
- group ingress:
    spec: {tailnet: other}
- service db
- expect ready service/db
- on other
- tailnet headscale
- wait drift
- stays ready service/db tailnet/other
- delete service/db
- expect problem service/db TailscaleAPIRefused "has had an address"
- tailnet delete db
- strip-finalizers vipservice/db
- expect gone service/db
