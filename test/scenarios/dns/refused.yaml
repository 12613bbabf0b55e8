# A nameserver whose objects are refused is not ready.
- only offline
- deny deployment
- apply: {kind: DNSConfig, metadata: {name: ts-dns}, spec: {nameserver: {}}}
- expect problem dnsconfig/ts-dns ChildRefused "Deployment tailscale/nameserver"
- allow deployment
- wait 1m
- expect ready dnsconfig/ts-dns

- deny deployment
- patch dnsconfig/ts-dns:
    spec: {nameserver: {replicas: 2}}
- expect problem dnsconfig/ts-dns ChildRefused updated
- allow deployment
- wait 1m
- expect ready dnsconfig/ts-dns

- patch dnsconfig/ts-dns:
    spec: {nameserver: {replicas: 0}}
- expect problem dnsconfig/ts-dns NameserverCreationFailed "replicas is 0"
