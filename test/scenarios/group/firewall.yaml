# A new group chooses its firewall as under the stock chart, and a running one changes only when told to.
- group egress --replicas=1
- expect pod/tailscale/egress-0:
    spec: {containers: [{env: {TS_DEBUG_FIREWALL_MODE: {value: auto}}}]}

- reconfigure --firewall-mode=iptables
- expect pod/tailscale/egress-0:
    spec: {containers: [{env: {TS_DEBUG_FIREWALL_MODE: {value: iptables}}}]}
- expect ready proxygroup/egress

- reconfigure
- stays statefulset/tailscale/egress:
    spec: {template: {spec: {containers: [{env: {TS_DEBUG_FIREWALL_MODE: {value: iptables}}}]}}}
