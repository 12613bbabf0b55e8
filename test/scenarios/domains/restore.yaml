# A restore brings an own domain back with its address, and a group that is made again finds its routers' Secret.
- flags --allow-own-certificates
- group ingress --router
- backend web
- certificate wiki-tls wiki.example.com
- ingress wiki:
    spec: {tls: [{hosts: [wiki.example.com], secretName: wiki-tls}]}
- expect router ingress: {certificates: 2}
- expect ingress/wiki: {status: {loadBalancer: {ingress: [{ip: !capture v4}, {}]}}}
- settle
- backup
- lose cluster
- reconfigure --allow-own-certificates --lost-clusters=$us
- restore
- expect ready proxygroup/ingress vipservice/wiki
- expect ingress/wiki: {status: {loadBalancer: {ingress: [{ip: $v4}, {}]}}}
- expect proxies ingress: {advertises: [wiki]}
- expect tailnet:
    certificates: {wiki: 1}

- delete proxygroup/ingress --cascade=orphan
- expect gone proxygroup/ingress
- stays router ingress: {certificates: 2}
- group ingress --router
- expect ready proxygroup/ingress vipservice/wiki
- expect routerconfig/ingress: {metadata: {ownerReferences: [{kind: ProxyGroup}]}}
- expect router ingress: {certificates: 2}
