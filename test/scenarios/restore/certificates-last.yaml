# Names that Velero restores ahead of their certificates wait for them, with a restored record or a new one.
- group ingress --replicas=1
- backend web
- ingress web
- backend blog
- ingress blog
- expect ready ingress/web ingress/blog

- backup
- lose cluster
- reconfigure --lost-clusters=$us
- restore binder configmap ingressclass proxygroup secret/tailscale/ingress-0 service endpointslice vipservice/web ingress
- expect problem ingress/web AwaitingRestore
- expect problem ingress/blog AwaitingRestore
- restore
- expect ready ingress/web ingress/blog
- expect tailnet:
    certificates: {web: 1, blog: 1}
    keysMinted: 1
