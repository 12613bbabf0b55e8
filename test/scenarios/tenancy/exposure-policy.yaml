# An administrator limits tags, hostnames and egress targets. A refused claim holds no name.
- group ingress
- group egress
- apply:
    kind: ExposurePolicy
    metadata: {name: teams}
    spec:
      namespaces: [team-*]
      tags: [tag:k8s]
      hostnames: ["{namespace}-*"]
      egressTargets: [100.64.1.0/24]
- service team-a/good --host=team-a-db
- service team-a/squatter --host=login
- service team-a/tagged --host=team-a-admin:
    metadata: {annotations: {tailscale.com/tags: tag:admin}}
- egress team-a/near --ip=100.64.1.9
- egress team-a/far --ip=100.64.2.9
- expect problem service/team-a/squatter PolicyDenied login
- expect problem service/team-a/tagged PolicyDenied tag:admin
- expect problem service/team-a/far PolicyDenied 100.64.2.9
- expect service/team-a/near:
    status: {conditions: {TailscaleEgressSvcValid: {status: "True"}}}

- apply: {kind: ExposurePolicy, metadata: {name: trusted}, spec: {namespaces: [default]}}
- service login
- expect ready service/login service/team-a/good
- expect tailnet:
    services: !only {login: {}, team-a-db: {}}
