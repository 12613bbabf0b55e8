# Restored into a running installation, a name waits for its holder. One whose holder never comes can be released.
- group ingress --replicas=1
- backend web
- ingress web
- service db
- expect ready ingress/web service/db
- expect tailnet:
    devices: {ingress-0: {id: !capture device}}
    services: {web: {addrs: !capture web}, db: {addrs: !capture db}}
- ingress forgotten
- expect ready ingress/forgotten

- backup
- lose cluster
- apply: {kind: Binder, metadata: {name: tailsyncer}}
- reconfigure --lost-clusters=$us
- restore secret vipservice
- expect problem vipservice/web Retained "kept for Ingress default/web"
- restore ingressclass service endpointslice
- settle
- restore proxygroup
- ingress web
- expect ready ingress/web service/db
- stays tailnet:
    devices: !only {ingress-0: {id: $device}}
    services: {web: {addrs: $web, owners: [$us]}, db: {addrs: $db, owners: [$us]}}
    certificates: {web: 1}
    keysMinted: 1

- expect problem vipservice/forgotten Retained
- delete vipservice/forgotten
- expect tailnet:
    services: !only {web: {}, db: {}}
