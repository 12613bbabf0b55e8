# A device does not start, under another name, while its Tailscale Service is out of the Binder's view.
- only offline
- group ingress --replicas=1
- backend web
- ingress web
- expect ready ingress/web
- settle
- lag vipservice
- annotate ingress/web tailscale.com/proxy-group-
- expect exposure: !contains [{spec: {fromGroup: true}}]
- wait 20s
- stays tailnet:
    devices: !only {ingress-0: {}}
- catch up
- expect tailnet:
    devices: !only {ingress-0: {}, web: {}}
    services: null
- expect ready ingress/web
