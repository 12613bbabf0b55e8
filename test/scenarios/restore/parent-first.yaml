# A group that Velero restores ahead of its Secrets waits for them.
- group ingress --replicas=1
- backend web
- ingress web
- service db
- expect ready ingress/web service/db
- expect tailnet:
    devices: {ingress-0: {id: !capture device}}
    services: {web: {addrs: !capture web}, db: {addrs: !capture db}}

- label proxygroup/ingress velero.io/restore-name=drill
- backup
- lose cluster
- restore binder proxygroup
- reconfigure --lost-clusters=$us
- expect problem proxygroup/ingress AwaitingRestore
- restore
- expect ready ingress/web service/db
- expect tailnet:
    devices: !only {ingress-0: {id: $device}}
    services: {web: {addrs: $web, owners: [$us]}, db: {addrs: $db, owners: [$us]}}
    certificates: {web: 1}
    keysMinted: 1
