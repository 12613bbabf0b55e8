# A late Secret is noticed, each mistake in it is named, and only credentials that
# work replace those in use.
- group partner --replicas=1:
    spec: {tailnet: partner}
- expect problem proxygroup/partner ProxyGroupTailnetUnavailable 'Tailnet "partner" does not exist'
- apply:
    kind: Tailnet
    metadata: {name: partner}
    spec: {loginUrl: login.example.com, credentials: {secretName: oauth}}
- expect problem tailnet/partner InvalidSecret 'no Secret "oauth"'

# Where the stock operator has it, and as a shell might write it.
- apply:
    kind: Secret
    metadata: {name: oauth, namespace: tailscale}
    stringData: {client_id: "id\r\n"}
- expect problem tailnet/partner InvalidLoginURL
- patch tailnet/partner:
    spec: {loginUrl: " $api/tailnets/partner/ "}
- expect problem tailnet/partner InvalidSecret "has no client_secret"
- patch secret/tailscale/oauth:
    stringData: {client_secret: wrong}
- expect problem tailnet/partner InvalidOAuth "not accepted"
- stays gone statefulset/tailscale/partner
- patch secret/tailscale/oauth:
    stringData: {client_secret: "secret-of-partner\n"}
- expect problem tailnet/partner TailnetValid "move it to kube-system"
- expect ready proxygroup/partner

- patch secret/tailscale/oauth:
    stringData: {client_id: second, client_secret: mistyped}
- expect problem tailnet/partner InvalidOAuth
- service db --group=partner
- expect ready service/db
- patch secret/tailscale/oauth:
    stringData: {client_secret: secret-of-partner}
- expect secret/kube-system/tailsyncer-tailnet-partner:
    data: {client_id: second}
- expect ready tailnet/partner
