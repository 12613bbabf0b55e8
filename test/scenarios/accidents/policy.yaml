# A mistaken policy stops the traffic, and costs neither the address nor the certificate.
- group ingress
- backend web
- backend other/web
- ingress web
- service db
- expect ready ingress/web service/db
- expect tailnet:
    services: {web: {addrs: !capture web}, db: {addrs: !capture db}}
- apply: {kind: ExposurePolicy, metadata: {name: everyone}, spec: {namespaces: ["*"]}}
- apply: &mistake
    kind: ExposurePolicy
    metadata: {name: mistake}
    spec: {namespaces: [default], hostnames: []}
- expect problem ingress/web PolicyDenied
- expect problem vipservice/web Retained "kept for Ingress default/web until"
- expect proxies ingress: {advertises: null, serves: null, maps: null}
- ingress other/web
- expect problem ingress/other/web HostnameTaken "kept for Ingress default/web"
- delete ingress/other/web
- restart
- delete exposurepolicy/mistake
- expect ready ingress/web service/db
- expect tailnet:
    services: {web: {addrs: $web}, db: {addrs: $db}}
    certificates: {web: 1}

# The holder's own act is still final, and an administrator can release a name at once.
- apply: *mistake
- expect problem vipservice/web Retained
- expect problem vipservice/db Retained
- delete ingress/web vipservice/db
- expect tailnet:
    services: null
- expect problem service/db PolicyDenied
