# The incumbent keeps a name. When it leaves, its own namespace inherits the
# address; any other starts afresh.
- core
- group ingress
- backend web
- backend other/web
- ingress other/older --host=elsewhere
- ingress web
- expect ready ingress/web
- expect tailnet:
    services: {web: {addrs: !capture first}}

- ingress other/older --host=web
- service heir --host=web
- expect problem ingress/other/older HostnameTaken "Ingress default/web"
- expect service/heir:
    status: {conditions: {TailscaleIngressSvcValid: {status: "False", reason: HostnameTaken}}}
- stays ready ingress/web

- delete ingress/web
- expect ready service/heir
- expect gone ingress/web
- expect problem ingress/other/older HostnameTaken "Service default/heir"
- expect tailnet:
    services: {web: {addrs: $first, ports: [do-not-validate]}}
    certificates: {web: 1}

- delete service/heir
- expect problem ingress/other/older HostnameTaken "reserved for its last holder"
- delete configmap --namespace=tailscale --selector=tailsyncer.dev/reserved-names
- expect ready ingress/other/older
- expect tailnet:
    services: {web: {addrs: !not $first}}
    certificates: {web: 2}
