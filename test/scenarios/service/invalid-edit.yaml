# An invalid edit of a Service still closes the ports, and drops the target, that it removes.
- group ingress --replicas=1
- group egress --replicas=1
- service db:
    metadata: {annotations: {tailsyncer.dev/tcp-forward: "true"}}
    spec: {ports: [{name: http, port: 80}, {name: admin, port: 9000}]}
- egress out --committed:
    spec: {ports: [{name: http, port: 80}, {name: ssh, port: 22}]}
- service solo --group=none
- expect ready service/db service/out service/solo
- expect tailnet:
    devices: {solo: {id: !capture solo}}

- service db:
    metadata: {annotations: {tailsyncer.dev/tcp-forward: "true", tailsyncer.dev/retain: soon}}
    spec: {ports: [{name: http, port: 80}, {name: other, port: 81}]}
- egress out --committed:
    spec: {ports: [{name: http, port: 80}, {name: odd, port: 9, protocol: SCTP}]}
- service solo --group=none --host=not_a_name
- expect proxies ingress:
    serves: {db: {TCP: !only {"80": {}}}}
- expect egressroute:
    - {spec: {egress: {ports: [{number: 80}]}}}
- expect dedicatedproxy:
    - {spec: {stoppedAt: !not null}}
- stays tailnet:
    devices: {solo: {id: $solo}}

- egress out --committed --fqdn=typo
- expect gone egressroute
