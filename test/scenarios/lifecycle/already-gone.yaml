# A Tailscale Service that is gone already holds up no deletion.
- group ingress
- backend web
- ingress web
- service db
- expect ready ingress/web service/db
- tailnet delete web
- tailnet delete db
- delete ingress/web service/db
- expect gone ingress/web service/db vipservice
