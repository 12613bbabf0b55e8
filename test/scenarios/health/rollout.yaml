# The old Pods are ready just after an edit. The object is not Current until the new ones are.
- only offline

- group ingress
- apply:
    - {kind: ProxyClass, metadata: {name: labelled}, spec: {statefulSet: {pod: {labels: {team: web}}}}}
    - {kind: DNSConfig, metadata: {name: dns}, spec: {nameserver: {}}}
- expect health Current proxygroup proxyclass dnsconfig

- hold pods
- never Current proxygroup/ingress
- patch proxygroup/ingress:
    spec: {proxyClass: labelled}
- wait 1m
- never Current dnsconfig/dns
- patch dnsconfig/dns:
    spec: {nameserver: {image: {tag: next}}}
- wait 1m
- never Failed
- release pods
- expect health Current proxygroup dnsconfig
