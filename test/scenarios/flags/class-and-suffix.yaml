# A wrong flag is no act of the holder, so addresses and devices are kept, and come back.
- core
- flags --default-load-balancer
- group ingress --replicas=1
- backend web
- ingress web
- ingress solo --group=none
- service db:
    spec: {loadBalancerClass: null}
- service alone --group=none:
    spec: {loadBalancerClass: null}
- service plain:
    metadata: {annotations: {tailscale.com/hostname: null}}
- expect ready ingress/web ingress/solo service/db service/alone service/plain
- expect tailnet:
    services: {web: {addrs: !capture web}, db: {addrs: !capture db}, default-plain: {addrs: !capture plain}}
    devices: {solo: {id: !capture solo}, alone: {id: !capture alone}}

- reconfigure --ingress-class=tailscal --hostname-suffix=oops
- expect proxies ingress: {advertises: [default-plain-oops]}
- expect problem vipservice/web Retained
- stays tailnet: &kept
    services: {web: {addrs: $web}, db: {addrs: $db}, default-plain: {addrs: $plain}}
    devices: {solo: {id: $solo}, alone: {id: $alone}}

- reconfigure --default-load-balancer
- expect ready ingress/web ingress/solo service/db service/alone service/plain
- stays tailnet: *kept

# While a flag is wrong, the holder's own act is still final.
- reconfigure --ingress-class=tailscal
- expect problem vipservice/web Retained
- delete ingress/web ingress/solo service/plain
- expect tailnet:
    services: !only {db: {}}
    devices: !only {ingress-0: {}, alone: {}}
