# An invalid egress Service is told which field is wrong.
- group egress
- egress short --fqdn=db
- egress address --ip=100.64.0
- egress both:
    metadata: {annotations: {tailscale.com/tailnet-ip: 100.64.0.1}}
- egress portless:
    spec: {ports: null}
- egress sctp:
    spec: {ports: [{port: 9, protocol: SCTP}]}
- egress typed:
    spec: {type: ClusterIP, externalName: null}
- expect problem service/short EgressSvcInvalid tailscale.com/tailnet-fqdn
- expect problem service/address EgressSvcInvalid tailscale.com/tailnet-ip
- expect problem service/both EgressSvcInvalid "together with"
- expect problem service/portless EgressSvcInvalid spec.ports
- expect problem service/sctp EgressSvcInvalid "spec.ports[0].protocol"
- expect service/typed:
    status: {conditions: {TailscaleEgressSvcValid: {status: "False", message: !contains spec.type}}}
- stays gone egressroute

- egress short --fqdn=" DB.Example.ts.net. "
- expect egressroute:
    - {spec: {egress: {fqdn: db.example.ts.net}, readyReplicas: 2}}

# A name outside ts.net may be a Headscale's, so it takes the proxies to tell that it is not.
- egress short --fqdn=example.ts.net
- expect problem service/short EgressSvcInvalid "full MagicDNS name"
- egress short --fqdn=100.64.0.1
- expect problem service/short EgressSvcInvalid "100.64.0.1"
- egress short --fqdn=db.example.com
- egress own --group=none --fqdn=db.example.com
- expect problem service/short TargetUnresolved "no name on this tailnet"
- expect problem service/own TargetUnresolved "no name on this tailnet"
- apply: {kind: DNSConfig, metadata: {name: dns}, spec: {nameserver: {}}}
- expect problem dnsconfig/dns NameserverCreated "answers only for names under ts.net"
