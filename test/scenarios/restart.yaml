# Restarting the syncer and Metacontroller on a settled cluster changes no object.
- core

- group ingress
- group egress
- group api --type=kube-apiserver:
    spec: {kubeAPIServer: {mode: noauth}}
- backend web
- ingress web
- service db
- egress outside --committed
- expect ready ingress/web service/db service/outside proxygroups vipservices
# Problems are reported the same way each time, too.
- ingress lost --group=missing
- expect problem ingress/lost ProxyGroupNotFound
# A Shard counts a new name that is not ready after 5 seconds.
- wait 6s
- snapshot

- restart
# Time for the last of the controllers to start.
- wait 2s
- expect unchanged

# They were at work, not merely silent.
- delete ingress/web
- expect gone ingress/web
