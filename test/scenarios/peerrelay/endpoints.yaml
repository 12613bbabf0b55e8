# A PeerRelay chooses its port and its IP families, and may offer addresses that no load balancer has.
- apply:
    kind: PeerRelay
    metadata: {name: edge}
    spec: {service: {port: 443}, staticEndpoints: ["203.0.113.1:8443", "[2001:db8::1]:443"]}
- expect peerrelay/edge:
    status:
      conditions: {Ready: {status: "True"}}
      endpoints: [{replica: 0, address: 203.0.113.1, port: 8443}, {replica: 0, address: "2001:db8::1", port: 443}]
- expect service/tailscale/peerrelay-edge-0:
    metadata: {annotations: {service.beta.kubernetes.io/aws-load-balancer-ip-address-type: ipv4}}
    spec: {ports: [{protocol: UDP, port: 443, targetPort: 443}]}
# The relay is not root, and could not otherwise listen on that port.
- expect pod/tailscale/peerrelay-edge-0:
    spec: {securityContext: {runAsNonRoot: true, sysctls: [{name: net.ipv4.ip_unprivileged_port_start, value: "0"}]}}

# The static port wins for an address that the load balancer has too.
- patch service/tailscale/peerrelay-edge-0 --status:
    status: {loadBalancer: {ingress: [{ip: 203.0.113.1}, {ip: 192.0.2.1}]}}
- expect proxy peerrelay-edge-0:
    config: {RelayServerPort: 443, RelayServerStaticEndpoints: ["192.0.2.1:443", "203.0.113.1:8443", "[2001:db8::1]:443"]}
- expect peerrelay/edge:
    status: {conditions: {Ready: {status: "True"}}, endpoints: !len 3}

- patch peerrelay/edge:
    spec: {staticEndpoints: ["203.0.113.1:1", "203.0.113.1:2"]}
- expect problem peerrelay/edge PeerRelayInvalid "203.0.113.1 twice"
- patch peerrelay/edge:
    spec: {staticEndpoints: ["203.0.113.1:70000"]}
- expect problem peerrelay/edge PeerRelayInvalid "spec.staticEndpoints[0]"
- patch peerrelay/edge:
    spec: {staticEndpoints: null, service: {ipFamilies: [IPv4, IPv6]}}
- expect problem peerrelay/edge PeerRelayInvalid "set spec.service.ipFamilyPolicy"
- stays peerrelay/edge:
    status: {endpoints: !len 3}

- patch peerrelay/edge:
    spec:
      service:
        port: 7000
        ipFamilyPolicy: RequireDualStack
        annotations: {service.beta.kubernetes.io/aws-load-balancer-ip-address-type: dualstack}
- expect service/tailscale/peerrelay-edge-0:
    metadata:
      annotations:
        service.beta.kubernetes.io/aws-load-balancer-ip-address-type: dualstack
        service.beta.kubernetes.io/aws-load-balancer-enable-prefix-for-ipv6-source-nat: "on"
    spec: {ipFamilyPolicy: RequireDualStack, ipFamilies: [IPv4, IPv6], ports: [{port: 7000}]}
- expect proxy peerrelay-edge-0:
    config: {RelayServerPort: 7000, RelayServerStaticEndpoints: ["192.0.2.1:7000", "203.0.113.1:7000"]}
- expect pod/tailscale/peerrelay-edge-0:
    spec: {securityContext: {sysctls: null}}

# The API server would refuse this change to the Service.
- patch peerrelay/edge:
    spec: {service: {ipFamilies: [IPv6, IPv4]}}
- expect problem peerrelay/edge PeerRelayReady "first family cannot change from IPv4"
- delete service/tailscale/peerrelay-edge-0
- expect service/tailscale/peerrelay-edge-0:
    spec: {ipFamilies: [IPv6, IPv4]}
