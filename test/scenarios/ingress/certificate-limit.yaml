# Orders are counted after their names have gone, and a name that is past a limit is told so.
- only offline
- flags --certificate-retention=0
- group ingress
- backend web
- ingress web
- expect ready ingress/web
- delete ingress/web
- expect gone ingress/web vipservice/web secret/tailscale/web.example.ts.net
- ingress web
- expect ready ingress/web
- delete ingress/web
- expect gone ingress/web vipservice/web secret/tailscale/web.example.ts.net
- ingress web
- expect ready ingress/web
- delete ingress/web
- expect gone ingress/web vipservice/web secret/tailscale/web.example.ts.net
- ingress web
- expect ready ingress/web
- delete ingress/web
- expect gone ingress/web vipservice/web secret/tailscale/web.example.ts.net
- ingress web
- expect ready ingress/web
- delete ingress/web
- expect gone ingress/web vipservice/web secret/tailscale/web.example.ts.net

- hold certificates
- ingress web
- ingress other
- wait 2m
- expect problem ingress/web CertificateLimit "5 certificates"
- expect problem ingress/other WaitingForCertificate
- wait 30m
- expect problem ingress/web CertificateLimit
- expect problem ingress/other CertificateOverdue

- release certificates
- expect ready ingress/web
- expect ingress/web:
    metadata: {annotations: !lacks [tailsyncer.dev/status]}
