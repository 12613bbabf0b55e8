# The users' objects come back before the record of the operator ID, and the cluster's own new ID does not stay.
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
- apply: {kind: Binder, metadata: {name: tailsyncer}}
- reconfigure --lost-clusters=$us
- restore secret ingressclass service ingress proxygroup
- settle
- restore
- expect ready ingress/web service/db
- expect tailnet:
    devices: !only {ingress-0: {id: $device}}
    services: {web: {addrs: $web, owners: [$us]}, db: {addrs: $db, owners: [$us]}}
    certificates: {web: 1}
    keysMinted: 1
