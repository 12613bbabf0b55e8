# kubectl replace also takes the label by which an object is selected. Its device goes all the same.
- group ingress --replicas=1
- backend web
- ingress web --group=none
- expect ready ingress/web
- patch ingress/web:
    metadata: {labels: null, finalizers: null, annotations: {tailscale.com/proxy-group: ingress}}
- expect tailnet:
    devices: !only {ingress-0: {}}
    services: !only {web: {}}
- expect ingress/web:
    metadata: {labels: !only {tailsyncer.dev/marked: !not null}, finalizers: !len 1}
- expect ready ingress/web
