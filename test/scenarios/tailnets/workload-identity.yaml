# An audience wins over a client secret. The engine's syncer has a token for every Tailnet.
- only offline
- tailnet-resource partner
- patch secret/tailscale/partner-oauth:
    stringData: {audience: api.tailscale.com/id, client_secret: stale}
- expect ready tailnet/partner
- expect secret/kube-system/tailsyncer-tailnet-partner:
    data: {audience: api.tailscale.com/id, client_secret: null}
- group partner:
    spec: {tailnet: partner}
- expect ready proxygroup/partner
