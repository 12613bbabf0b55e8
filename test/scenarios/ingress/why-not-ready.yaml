# An Ingress says why it is not ready, one obstacle after another.
- ingress web --group=out
- expect problem ingress/web ProxyGroupNotFound "does not exist"
- expect events ingress/web: !contains [{type: Warning, reason: ProxyGroupNotFound}]
- group out --type=egress --replicas=1
- expect problem ingress/web ProxyGroupWrongType egress

- hold pods
- group ingress
- ingress web
- expect problem ingress/web ProxyGroupNotReady
- stays tailnet:
    services: null

- tailnet allow-tags tag:k8s
- annotate ingress/web tailscale.com/tags=tag:secret
- hold certificates
- release pods
- expect problem ingress/web TailscaleAPIRefused tag:secret
- expect vipservice/web:
    status: {failure: {message: !contains '"tagOwners": {"tag:secret": ["tag:k8s-operator"]}'}}
- annotate ingress/web tailscale.com/tags=secret
- expect problem ingress/web InvalidIngressConfiguration tailscale.com/tags
- annotate ingress/web tailscale.com/tags-
- expect problem ingress/web InvalidIngressBackend "no Service"
- backend web
- expect problem ingress/web WaitingForCertificate ingress-0
- release certificates
- expect ready ingress/web
