# The status has only the addresses that lead somewhere.
- group ingress
- service six:
    spec: {ipFamilies: [IPv6]}
- service both:
    spec: {ipFamilyPolicy: RequireDualStack}
- expect ready service/six service/both
- expect tailnet:
    services:
      six: {addrs: [!not null, !capture six]}
      both: {addrs: [!capture both4, !capture both6]}
- expect service/six:
    status: {loadBalancer: {ingress: [{ip: $six}]}}
- expect service/both:
    status: {loadBalancer: {ingress: [{ip: $both4}, {ip: $both6}]}}
- expect proxies ingress:
    maps:
      six: !only {IPv6Mapping: {TailscaleServiceIP: $six}}
      both: {IPv4Mapping: {TailscaleServiceIP: $both4}, IPv6Mapping: {TailscaleServiceIP: $both6}}

# An address that leads nowhere is a note, and no warning.
- service four
- expect service/four:
    metadata: {annotations: !lacks tailsyncer.dev/status}
    status: {conditions: {TailscaleIngressSvcValid: {status: True, message: !contains [IPv6 address, tcp-forward]}}}
- stays service/both:
    status: {conditions: {TailscaleIngressSvcValid: {message: ""}}}
