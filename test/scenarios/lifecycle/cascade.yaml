# Foreground and orphaning deletions release the name, and leave no Exposure.
- core
- group ingress
- backend web
- ingress web
- service db
- expect ready ingress/web service/db
- delete ingress/web service/db --cascade=foreground
- expect gone ingress/web service/db exposure vipservice
- expect tailnet:
    services: null

- ingress web
- service db
- expect ready ingress/web service/db
- delete ingress/web service/db --cascade=orphan
- expect gone ingress/web service/db exposure vipservice
- expect tailnet:
    services: null
