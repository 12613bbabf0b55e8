# A group that cannot serve costs no device, and no traffic.
- group ingress --replicas=0
- backend web
- ingress web --group=none
- expect ready ingress/web
- annotate ingress/web tailscale.com/proxy-group=ingress
- expect problem ingress/web ProxyGroupNotReady
- stays tailnet:
    devices: {web: {}}
- stays ready dedicatedproxy
- group ingress --replicas=1
- expect ready vipservice/web ingress/web
- expect gone dedicatedproxy
