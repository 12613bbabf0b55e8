# Metacontroller never says that a child was refused. The user's own object does.
- only offline
- group ingress
- group egress
- backend web
- backend other
- expect ready proxygroup/ingress proxygroup/egress

- deny exposure
- ingress web
- expect problem ingress/web ClaimNotWritten "not been created"
- expect events ingress/web: [{type: Warning, reason: ClaimNotWritten}]

- deny vipservice
- deny egressroute
- allow exposure
- egress db --committed
- wait 3m
- expect problem service/db ClaimNotAnswered "EgressRoute ts-db-"
- expect problem ingress/web Pending "syncer doctor"
- wait 12m30s
- expect problem ingress/web ClaimNotAnswered "VIPService web"
- expect events ingress/web: [{type: Warning, reason: ClaimNotAnswered}]
- expect exposure: [{conditions: [{reason: ClaimNotAnswered}]}, {conditions: [{reason: ClaimNotAnswered}]}]

- allow egressroute
- wait 3m
- expect ready service/db
- deny secret
- allow vipservice
- wait 3m
- expect problem ingress/web CertificateSecretNotWritten tailscale/web.example.ts.net
- allow secret
- wait 3m
- expect ready ingress/web service/db

# An edit that does not get through is told too, and a restart does not forget it.
- deny vipservice
- deny egressroute
- ingress web --backend=other
- egress db --committed --fqdn=other.example.ts.net
- wait 3m
- restart syncer
- wait 3m
- expect problem ingress/web ClaimNotAnswered
- expect problem service/db ClaimNotAnswered
- allow vipservice
- allow egressroute
- wait 3m
- expect events ingress/web: null
- expect events service/db: null

- deny exposure
- ingress web
- expect problem ingress/web ClaimNotWritten "not been updated"
- allow exposure
- wait 1m
- expect events ingress/web: null
