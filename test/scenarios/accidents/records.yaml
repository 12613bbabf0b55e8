# Our own records come back when someone deletes them, with the same address and certificate.
- core
- group ingress
- backend web
- ingress web
- service db
- expect ready ingress/web service/db
- service heir --host=web
- expect problem service/heir HostnameTaken
- expect tailnet:
    services: {web: {addrs: !capture web}, db: {addrs: !capture db}}

- delete exposure
- settle
- expect ready ingress/web service/db

- expect vipservice/web:
    metadata: {uid: !capture first}
- delete vipservice --cascade=foreground
- expect vipservice/web:
    metadata: {uid: !not $first}
- expect ready vipservice/web vipservice/db
- settle

# All at once, as `kubectl delete tailsyncer --all` does.
- expect vipservice/web:
    metadata: {uid: !capture second}
- delete exposure vipservice
- expect vipservice/web:
    metadata: {uid: !not $second}
- expect ready vipservice/web vipservice/db ingress/web service/db
- stays tailnet:
    services: {web: {addrs: $web}, db: {addrs: $db}}
    certificates: {web: 1}
