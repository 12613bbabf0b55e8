# Objects that were forced away while we were down are still released.
- group ingress
- backend web
- ingress web
- service db
- expect ready ingress/web service/db
- stop
- strip-finalizers ingress/web
- strip-finalizers service/db
- delete ingress/web service/db
- expect gone ingress/web service/db
- start
- expect tailnet:
    services: null
- expect gone vipservice
