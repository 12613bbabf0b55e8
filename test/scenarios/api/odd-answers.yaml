# A 400 or a 404 that the rest of the API does not bear out takes no name down,
# and lets no deletion pass for done.
- group ingress
- backend web
- ingress web
- service db
- expect ready ingress/web service/db
- expect tailnet:
    services: {web: {addrs: !capture addresses}}

- tailnet fail odd-400 get_service
- wait drift
- expect vipservice/web: &kept
    status: {addresses: $addresses, conditions: {Ready: {status: True}}}
- expect proxies ingress: &up
    advertises: [db, web]

# As for a client without the services scope.
- tailnet fail odd-404 get_service list_services put_service delete_service
- wait drift
- expect vipservice/web: *kept
- expect proxies ingress: *up
- delete service/db
- expect problem service/db TailscaleAPIRefused "the scope services"
- expect tailnet:
    services: {db: {owners: [$us]}}

- tailnet fail odd-404 delete_service
- wait drift
- stays service/db
- tailnet recover
- expect gone service/db
- expect tailnet:
    services: !only {web: {addrs: $addresses}}
