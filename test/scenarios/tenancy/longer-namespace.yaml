# {namespace}-* does not give team the names of team-a, and a new namespace takes down nothing that is served.
- group ingress --replicas=1
- apply: {kind: ExposurePolicy, metadata: {name: teams}, spec: {namespaces: ["*"], hostnames: ["{namespace}-*"]}}
- service crew/early --host=crew-b-db
- expect ready service/crew/early
- backend crew-b/web
- expect exposurepolicy/teams:
    status: {namespaces: !contains [crew-b]}
- service crew/late --host=crew-b-login
- service crew/solo --group=none --host=crew-b-admin
- service crew-b/login --host=crew-b-login
- expect problem service/crew/late PolicyDenied "for namespace crew-b"
- expect problem service/crew/solo PolicyDenied "for namespace crew-b"
- expect ready service/crew-b/login
- stays ready service/crew/early
