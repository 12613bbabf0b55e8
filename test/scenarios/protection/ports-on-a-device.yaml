# A dedicated proxy passes every port on, so it does not serve a Service that asks for its declared ports only.
- service db --group=none:
    metadata: {annotations: {tailsyncer.dev/tcp-forward: "true"}}
- expect problem service/db UnsupportedProtection "tcp-forward needs a ProxyGroup"
- stays gone dedicatedproxy
- annotate service/db tailsyncer.dev/tailnet-policy-replaces=tailsyncer.dev/tcp-forward
- expect ready service/db
