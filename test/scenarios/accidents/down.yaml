# Traffic goes on while either program is down, and what happened meanwhile is caught up with.
- group ingress
- backend web
- ingress web
- service db
- expect ready ingress/web service/db
- stop syncer
- delete pod/tailscale/ingress-1
- delete service/db
- wait 2s
- expect proxies ingress: {advertises: [db, web]}
- stop metacontroller
- start syncer
- stays proxies ingress: {advertises: [db, web]}
- start
- expect tailnet:
    services: !only {web: {}}
    keysMinted: 2
