# A second tailnet's devices and addresses outlast a lost copy, a lost record and a restore.
- tailnet-resource partner
- group partner --replicas=1:
    spec: {tailnet: partner}
- service db --group=partner
- expect ready service/db
- on partner
- expect tailnet:
    services: {db: {addrs: !capture addresses}}
    devices: {partner-0: {id: !capture device}}

- delete secret/kube-system/tailsyncer-tailnet-partner vipservice/db
- settle
- expect ready tailnet/partner vipservice/db
- backup
- lose cluster
- restore
- reconfigure --lost-clusters=$us
- expect ready tailnet/partner proxygroup/partner service/db
- expect tailnet:
    services: {db: {addrs: $addresses}}
    devices: !only {partner-0: {id: $device}}
    keysMinted: 1
