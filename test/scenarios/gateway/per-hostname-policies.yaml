# With a Tailscale Service for each hostname, policies and caps are those of the route's namespace.
- gateway-api
- flags --max-claims-per-namespace=2
- group ingress --router --replicas=1
- gatewayclass tailscale
- apply:
    - {kind: ExposurePolicy, metadata: {name: platform}, spec: {namespaces: [default]}}
    - {kind: ExposurePolicy, metadata: {name: teams}, spec: {namespaces: [team-*], tags: [tag:k8s], hostnames: ["{namespace}-*"]}}
- gateway edge:
    metadata: {annotations: {tailscale.com/hostname: null, tailsyncer.dev/service-per-hostname: "true"}}
- route team-a/squatter:
    spec: {hostnames: [team-b-web.example.com]}
- expect problem httproute/team-a/squatter PolicyDenied "namespace team-a"
- route team-b/web:
    spec: {hostnames: [team-b-web.example.com]}
- expect vipservice/team-b-web:
    spec: {phase: Bound, holder: {kind: Gateway, tenant: team-b}}
- expect problem httproute/team-a/squatter HostnameTaken
- route team-a/squatter:
    metadata: {annotations: {tailscale.com/tags: tag:admin}}
    spec: {hostnames: [team-a-admin.example.com]}
- expect problem httproute/team-a/squatter PolicyDenied tag:admin
- delete httproute/team-a/squatter

- route team-b/web:
    spec: {hostnames: [team-b-web.example.com, team-b-api.example.com]}
- route team-a/web:
    spec: {hostnames: [team-a-web.example.com]}
- expect tailnet:
    services: !only {team-a-web: {addrs: !capture address}, team-b-web: {}, team-b-api: {}}
- expect binder/tailsyncer:
    status: {fullNamespaces: [team-b]}
- route team-b/third:
    spec: {hostnames: [team-b-third.example.com]}
- expect problem httproute/team-b/third TooManyClaims "namespace team-b"

# A mistaken policy stops the traffic, and keeps the address.
- apply: {kind: ProxyGroupPolicy, metadata: {namespace: team-a, name: none}, spec: {ingress: [other]}}
- expect problem httproute/team-a/web PolicyDenied ProxyGroupPolicy
- expect vipservice/team-a-web:
    spec: {phase: Retained}
- delete proxygrouppolicy/team-a/none
- expect ready vipservice/team-a-web
- expect tailnet:
    services: {team-a-web: {addrs: $address}}
