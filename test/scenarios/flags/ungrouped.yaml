# An object that names no group stays under the mode in which it was first served, since a move costs its address.
- flags --ungrouped=group
- group ingress --replicas=1
- backend web
- ingress web --group=none
- service db --group=none
- expect ready ingress/web service/db
- reconfigure
- ingress solo --group=none
- expect ready ingress/solo
- stays ready ingress/web service/db
- expect tailnet:
    services: !only {web: {addrs: !capture web}, db: {addrs: !capture db}}
    devices: !only {ingress-0: {}, solo: {id: !capture solo}}

- reconfigure --ungrouped=ignore
- expect proxies ingress: {advertises: null}
- expect problem vipservice/db Retained
- reconfigure
- expect ready ingress/web service/db ingress/solo
- reconfigure --ungrouped=group
- settle
- stays ready ingress/web service/db ingress/solo
- stays tailnet:
    services: !only {web: {addrs: $web}, db: {addrs: $db}}
    devices: !only {ingress-0: {}, solo: {id: $solo}}

# Naming a group, and then none, moves an object on purpose.
- annotate ingress/solo tailscale.com/proxy-group=ingress
- expect ready vipservice/solo
- annotate ingress/solo tailscale.com/proxy-group-
- expect vipservice/solo:
    spec: {phase: Bound, offer: {terms: {defaultGroup: true}}}
