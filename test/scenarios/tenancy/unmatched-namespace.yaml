# Once there is a policy, a namespace that none matches keeps what it has, with a warning, and gets nothing new.
- core
- group ingress --replicas=1
- group egress --replicas=1
- backend web
- service db
- egress out --committed
- ingress solo --group=none
- expect ready service/db service/out ingress/solo
- apply:
    kind: ExposurePolicy
    metadata: {name: tenants}
    spec: {namespaceSelector: {matchLabels: {tenant: "yes"}}, hostnames: [wiki.example.ts.net, "[", "*"]}
- expect problem service/db NoPolicyMatches
- expect problem service/out NoPolicyMatches
- expect problem ingress/solo NoPolicyMatches
- expect problem exposurepolicy/tenants PolicyInvalid "spec.hostnames[0]"
- expect problem exposurepolicy/tenants PolicyInvalid "spec.hostnames[1]"

- service new
- egress further --committed
- ingress second --group=none
- annotate ingress/solo tailscale.com/funnel=true
- expect problem service/new PolicyDenied "no ExposurePolicy matches"
- expect problem service/further PolicyDenied
- expect problem ingress/second PolicyDenied
- expect problem ingress/solo PolicyDenied Funnel
- stays ready service/db service/out ingress/solo

- patch exposurepolicy/tenants:
    spec: {hostnames: null}
- label namespace/default tenant=yes
- expect ready exposurepolicy/tenants service/new service/further ingress/second
- expect exposurepolicy/tenants:
    status: {matches: 1, namespaces: [default]}
- label namespace/default tenant-
