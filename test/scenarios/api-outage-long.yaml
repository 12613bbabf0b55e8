# However long the Tailscale API was down, retries have not backed off past a minute.
- only offline

- group ingress
- backend web
- ingress web
- ingress leaving
- expect ready ingresses

- tailnet fail error-page
- ingress new
- delete ingress/leaving
- group ingress --replicas=3
- wait 1h
- stays proxy ingress-0:
    advertises: [web]

- tailnet recover
- expect tailnet:
    services: !only {web: {}, new: {}}
    devices: !len 3
- expect ready ingresses vipservices proxygroup/ingress
