# A deletion waits for the release although the Answer is gone, or has not come yet.
- core
- group ingress --replicas=1
- backend web
- ingress web
- expect ready ingress/web
- hold certificates
- ingress young
- expect tailnet:
    services: !only {web: {}, young: {}}

- tailnet fail server-error delete_service
- delete ingress/web --cascade=foreground
- delete ingress/young
- expect problem ingress/web TailscaleAPIUnavailable "cannot be released yet"
- expect problem ingress/young TailscaleAPIUnavailable "cannot be released yet"
- tailnet recover
- expect gone ingress/web ingress/young
- stays tailnet:
    services: null
