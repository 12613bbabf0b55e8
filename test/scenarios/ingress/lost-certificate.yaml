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
# A v1.106.5 issuer remembers the lost certificate for 30 seconds, and would not order another.
- expect vipservice/web:
    status: {certificate: {state: Restarting}}
- wait 25s
- expect tailnet:
    certificates: {web: 1}
- expect tailnet:
    certificates: {web: 2}
- expect ready vipservice/web ingress/web
- settle

- delete secret/tailscale/web.example.ts.net
- expect tailnet:
    certificates: {web: 3}
- expect ready vipservice/web ingress/web

# Also if it came and went while we were down.
- hold certificates
- ingress brief
- expect proxy ingress-0:
    serves: {brief: {}}
- stop
- release certificates
- expect tailnet:
    certificates: {brief: 1}
- delete secret/tailscale/brief.example.ts.net
- start
- expect ready ingress/brief
- expect pod/tailscale/ingress-0:
    metadata: {uid: $issuer}
