# A rename to a name that is refused stops the old one, and costs neither its address nor its certificate.
- group ingress --replicas=1
- backend web
- ingress web
- service taken
- expect ready ingress/web service/taken
- expect tailnet:
    services: {web: {addrs: !capture web}}
- ingress web --host=taken
- expect problem ingress/web HostnameTaken
- expect proxies ingress: {advertises: [taken]}
- stays tailnet:
    services: {web: {addrs: $web}}
- ingress web --host=free
- expect tailnet:
    services: !only {free: {}, taken: {}}
