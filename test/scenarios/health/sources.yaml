# The shipped checks fail an Ingress or a Service that is refused, wait for one that lacks something, and pass a warning.
- stop
- ingress web
- ingress own --group=none
- service db
- egress remote --ip=100.64.0.9 --committed
- expect health InProgress ingress service/db service/remote

- start
- expect problem ingress/web ProxyGroupNotFound "owner or a cluster administrator]"
- expect problem ingress/own InvalidIngressBackend "the object's owner]"
- settle
- stays health InProgress ingress service/db service/remote

- group ingress
- group egress
- backend web
- expect health Current ingress service/db service/remote service/web dedicatedproxy vipservice
- annotate ingress/web tailscale.com/misspelt=true
- expect problem ingress/web UnknownAnnotation
- stays health Current ingress/web

# These are still served as they last were, so the tools' own checks would pass them.
- annotate ingress/web tailscale.com/tags=web
- annotate service/db tailsyncer.dev/proxy-protocol=3
- expect health Failed ingress/web service/db
- stays ready ingress/web service/db
- expect events ingress/web:
    !contains [{reason: InvalidIngressConfiguration, message: !contains "[who can fix it: the object's owner]"}]

- backend team/web
- ingress team/rival --host=web
- annotate service/remote tailscale.com/proxy-group=ingress
- expect health Failed ingress/team/rival service/remote

- annotate service/db tailsyncer.dev/proxy-protocol-
- expect health Current service/db
- patch ingress/team/rival:
    spec: {ingressClassName: nginx}
- expect ingress/team/rival:
    metadata: {annotations: !lacks tailsyncer.dev/health}
