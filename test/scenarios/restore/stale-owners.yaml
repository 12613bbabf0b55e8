# The garbage collector deletes what has stale owners. Only the Secrets cannot be made again.
- group ingress --replicas=1
- backend web
- ingress web
- service db
- expect ready ingress/web service/db
- expect tailnet:
    devices: {ingress-0: {id: !capture device}}
    services: {web: {addrs: !capture web}, db: {addrs: !capture db}}

- backup
- lose cluster
- restore secret
- restore --stale-owners
- settle
- reconfigure --lost-clusters=$us
- expect ready ingress/web service/db
- expect tailnet:
    devices: !only {ingress-0: {id: $device}}
    services: {web: {addrs: $web, owners: [$us]}, db: {addrs: $db, owners: [$us]}}
    certificates: {web: 1}
    keysMinted: 1
