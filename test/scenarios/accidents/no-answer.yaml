# A source that has no Answer, as in the middle of an upgrade, keeps its status however long that lasts.
- only offline
- group ingress
- backend web
- ingress web
- expect ready ingress/web

- wait 15m
- deny answer
- delete answer
- wait 5m
- expect problem ingress/web ClaimNotAnswered
- expect ingress/web: {status: {loadBalancer: {ingress: [{hostname: web.example.ts.net}]}}}

- allow answer
- wait 3m
- expect ready ingress/web
