# A DNSConfig that cannot work says why, and takes nothing from one that does.
- apply:
    kind: ConfigMap
    metadata: {namespace: tailscale, name: dnsrecords}
    data: {theirs: "yes"}
- apply: {kind: DNSConfig, metadata: {name: ts-dns}, spec: {nameserver: {}}}
- expect problem dnsconfig/ts-dns NameCollision "ConfigMap tailscale/dnsrecords"
- stays deployment: null
- delete configmap/tailscale/dnsrecords
- expect ready dnsconfig/ts-dns

- apply: {kind: DNSConfig, metadata: {name: another}, spec: {nameserver: {replicas: 3}}}
- expect problem dnsconfig/another MultipleDNSConfigsPresent ts-dns
- expect events dnsconfig/another: [{type: Warning, reason: MultipleDNSConfigsPresent}]

# An invalid one keeps its Pods, and its records stay current.
- patch dnsconfig/ts-dns:
    spec: {nameserver: {image: {repo: "nameserver:v1"}}}
- expect problem dnsconfig/ts-dns NameserverInvalid spec.nameserver.image
- group egress --replicas=1
- egress db --committed
- expect configmap/tailscale/dnsrecords:
    data: {records.json: {ip4: {db.example.ts.net: !len 1}}}
- stays deployment/tailscale/nameserver:
    spec: {replicas: 1, template: {spec: {containers: [{image: "tailscale/k8s-nameserver:stable"}]}}}
- patch dnsconfig/ts-dns:
    spec: {nameserver: {image: null, service: {clusterIP: nowhere}}}
- expect problem dnsconfig/ts-dns NameserverInvalid clusterIP

# A new address takes a new Service.
- patch dnsconfig/ts-dns:
    spec: {nameserver: {service: {clusterIP: " 10.96.0.53 "}, image: {tag: v1.102.5}, pod: {nodeSelector: {zone: a}, imagePullSecrets: [{name: mirror}]}}}
- expect events dnsconfig/ts-dns: [{reason: FieldIgnored, message: !contains kubectl delete service}]
- delete service/tailscale/nameserver
- expect dnsconfig/ts-dns:
    status: {nameserver: {ip: 10.96.0.53}}
- expect pod --selector=app=nameserver:
    - spec: {nodeSelector: {zone: a}, imagePullSecrets: [{name: mirror}], containers: [{image: "tailscale/k8s-nameserver:v1.102.5"}]}

# The other takes over when the first goes.
- delete dnsconfig/ts-dns
- expect ready dnsconfig/another
- expect deployment/tailscale/nameserver:
    status: {readyReplicas: 3}
