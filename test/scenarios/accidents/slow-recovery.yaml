# After a long outage of the syncer, every kind of change that waited takes effect within 3 minutes.
- only offline
- group ingress --replicas=1
- backend web
- service db
- service old
- ingress renamed --group=none --host=before
- expect ready proxygroup/ingress service/db service/old ingress/renamed
- stop syncer
- ingress new
- ingress own --group=none
- ingress renamed --group=none --host=after
- delete service/old
- endpoints db unready
- apply: {kind: ProxyClass, metadata: {name: late}, spec: {}}
- tailnet-resource partner
- wait 22m
- start syncer
- wait 3m
- stays ready ingress/new ingress/own proxyclass/late tailnet/partner
- stays gone service/old
- stays proxies ingress:
    advertises: [new]
- stays tailnet:
    devices: !only {ingress-0: {}, own: {}, after: {}}
