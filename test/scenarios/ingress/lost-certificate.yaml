# A TLS Secret that is emptied or deleted is issued again, by the same Pod.
- core
- group ingress
- backend web
- ingress web
- expect ready ingress/web
- expect pod/tailscale/ingress-0:
    metadata: {uid: !capture issuer}

- patch secret/tailscale/web.example.ts.net:
    stringData: {tls.crt: "", tls.key: ""}
- expect tailnet:
    certificates: {web: 2}
- expect ready vipservice/web ingress/web
- settle

- delete secret/tailscale/web.example.ts.net
- expect tailnet:
    certificates: {web: 3}
- expect ready vipservice/web ingress/web
- expect pod/tailscale/ingress-0:
    metadata: {uid: $issuer}
