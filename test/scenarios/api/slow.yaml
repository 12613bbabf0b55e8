# An API that takes 3.5 seconds a call is slow, and no more than that.
- only offline
- group ingress
- service db
- expect ready service/db
- tailnet fail slow
- service new
- delete service/db
- expect ready service/new
- expect gone service/db
- expect tailnet:
    services: !only {new: {owners: [$us]}}
