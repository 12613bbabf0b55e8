# With no flag, the plainest stock manifests are served, each by a proxy of its own.
- core
- backend web
- ingress web --group=none
- service db --group=none
- expect ready ingress/web
- expect service/db:
    status: {conditions: {TailscaleProxyReady: {status: "True"}}}
- expect tailnet:
    devices: !only {web: {}, db: {}}
    services: null
