# A target that the proxies, as they are set up, cannot reach is not ready until they can.
- apply:
    kind: ProxyClass
    metadata: {name: plant}
    spec: {statefulSet: {pod: {tailscaleContainer: {env: [{name: TS_DEBUG_FIREWALL_MODE, value: iptables}]}}}}
- group egress --replicas=1:
    spec: {proxyClass: plant}
- egress plc --ip=192.168.50.9 --committed
- egress six --ip=fd7a:115c:a1e0::99 --committed
- egress four --ip=100.64.0.9 --committed
- expect ready service/four
- expect problem service/plc RoutesNotAccepted acceptRoutes
- expect problem service/six AddressFamilyNotCarried nftables
- expect events service/plc: !contains [{type: Warning, reason: RoutesNotAccepted}]
- expect exposure: !contains
    - {conditions: [{reason: RoutesNotAccepted}]}
    - {conditions: [{reason: AddressFamilyNotCarried}]}
- expect service/plc:
    status: {conditions: {TailscaleEgressSvcReady: {status: "False", message: !contains acceptRoutes}}}

- patch proxyclass/plant:
    spec:
      tailscale: {acceptRoutes: true}
      statefulSet: {pod: {tailscaleContainer: {env: [{name: TS_DEBUG_FIREWALL_MODE, value: nftables}]}}}
- expect ready service/plc service/six
- expect events service/plc: null
