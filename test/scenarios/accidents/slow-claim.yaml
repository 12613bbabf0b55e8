# A name whose Exposure is slow to come back waits for it.
- only offline
- group ingress
- backend web
- ingress web
- expect ready ingress/web
- expect tailnet:
    services: {web: {addrs: !capture web}}
- stop
- delete exposure
- start
- lag exposure
- expect problem vipservice/web Retained "kept for Ingress default/web"
- catch up
- expect ready ingress/web
- expect tailnet:
    services: {web: {addrs: $web}}
    certificates: {web: 1}
