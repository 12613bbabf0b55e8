# A name is released only once no replica advertises it, or at the deadline.
- group ingress
- backend web
- ingress web
- service db
- expect ready ingress/web service/db
- freeze ingress-1
- delete ingress/web service/db
- expect proxy ingress-0:
    advertises: []
    serves: {web: {}}
- expect vipservice:
    - {spec: {phase: Draining}}
    - {spec: {phase: Draining}}
- expect tailnet:
    services: {web: {}, db: {}}
- expect ingress/web:
    metadata: {deletionTimestamp: !not null}

- wait drain
- expect gone ingress/web service/db
- expect tailnet:
    services: null
