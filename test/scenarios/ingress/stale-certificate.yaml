# Each replica but the first keeps a certificate in memory for a day. So after one was deleted, those restart in turn.
- group ingress --replicas=3
- backend web
- ingress web
- expect ready ingress/web proxygroup/ingress
- expect pod --namespace=tailscale:
    - metadata: {uid: !capture issuer}
    - metadata: {uid: !capture second}
    - metadata: {uid: !capture third}
- wait 2s

- hold certificates
- delete secret/tailscale/web.example.ts.net
- expect vipservice/web:
    status: {certificate: {staleBefore: !not null}}
- hold pods
- release certificates
- expect pod/tailscale/ingress-1:
    metadata: {uid: !not $second}
- stays pod/tailscale/ingress-2:
    metadata: {uid: $third, deletionTimestamp: null}

- release pods
- expect pod --namespace=tailscale:
    - metadata: {uid: $issuer}
    - {}
    - metadata: {uid: !not $third}
- expect ready ingress/web proxygroup/ingress
- expect tailnet:
    keysMinted: 3
