# A VIPService that someone deletes comes back with its address.
- core
- group ingress
- backend web
- ingress web
- service db
- expect ready ingress/web service/db
- expect tailnet:
    services: {web: {addrs: !capture web}}
- expect vipservice/web:
    metadata: {uid: !capture first}
- delete vipservice/web
- expect vipservice/web:
    metadata: {uid: !not $first}
- expect ready vipservice/web ingress/web
- expect tailnet:
    services: {web: {addrs: $web}}
- expect binder/tailsyncer:
    status: {restoring: null}

# If its claim goes at the same time, the name is still released.
- stop
- delete vipservice/db
- strip-finalizers service/db
- delete service/db
- start
- expect tailnet:
    services: !only {web: {}}
