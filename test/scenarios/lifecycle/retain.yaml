# A retained name blocks no deletion, and waits for its own namespace.
- group ingress
- backend web
- backend other/web
- ingress web:
    metadata: {annotations: {tailsyncer.dev/retain: 7d}}
- expect ready ingress/web
- expect tailnet:
    services: {web: {addrs: !capture first}}
- delete ingress/web
- expect gone ingress/web
- expect problem vipservice/web Retained "namespace default"
- ingress other/web
- expect problem ingress/other/web HostnameTaken "kept for namespace default"
- expect proxies ingress:
    serves: null

- ingress web:
    metadata: {annotations: {tailsyncer.dev/retain: 4s}}
- expect ready ingress/web
- expect tailnet:
    services: {web: {addrs: $first}}
    certificates: {web: 1}

- delete ingress/web
- wait 4s
- expect problem ingress/other/web HostnameTaken "reserved for its last holder"
- delete configmap --namespace=tailscale --selector=tailsyncer.dev/reserved-names
- expect ready ingress/other/web
- expect tailnet:
    services: {web: {addrs: !not $first}}
