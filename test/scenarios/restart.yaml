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
- snapshot

- restart
# Metacontroller reports ready before it has synced anything.
- wait 5s
- expect unchanged

# They were at work, not merely silent.
- delete ingress/web
- expect gone ingress/web
