# A group on a second tailnet takes its names there. Deleted first, with its Secret,
# the Tailnet stays until they are released and the devices deleted.
- core
- tailnet-resource partner
- group ingress
- group partner --replicas=1:
    spec: {tailnet: partner}
- backend web
- ingress home
- ingress away --group=partner
- expect ready tailnet/partner proxygroup/partner ingress/home ingress/away
- expect ingress/away:
    status: {loadBalancer: {ingress: [{hostname: away.partner.ts.net}]}}
- expect tailnet:
    services: !only {home: {}}
    devices: !only {ingress-0: {}, ingress-1: {}}
- on partner
- expect tailnet:
    services: !only {away: {owners: [$us]}}
    devices: !only {partner-0: {}}

- delete tailnet/partner secret/tailscale/partner-oauth
- expect problem tailnet/partner TailnetInUse "ProxyGroup partner, VIPService away"
- restart syncer
- delete proxygroup/partner ingress/away
- expect gone tailnet/partner secret/kube-system/tailsyncer-tailnet-partner
- expect tailnet:
    services: null
    devices: null
