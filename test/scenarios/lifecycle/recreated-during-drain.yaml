# A claim that comes back during the drain resumes, with the same address and certificate.
- group ingress
- backend web
- ingress web
- service db
- expect ready ingress/web service/db
- expect tailnet:
    services: {web: {addrs: !capture web}, db: {addrs: !capture db}}
- freeze ingress-1
- delete ingress/web service/db
- expect vipservice:
    - {spec: {phase: Draining}}
    - {spec: {phase: Draining}}
- strip-finalizers ingress/web
- expect gone ingress/web

- ingress web
- service again --host=db
- expect gone service/db
- thaw ingress-1
- expect ready ingress/web service/again
- expect tailnet:
    services: {web: {addrs: $web}, db: {addrs: $db}}
    certificates: {web: 1}
