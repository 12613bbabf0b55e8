# A hand-made Tailscale Service and a device keep their names until they give them up.
- group ingress
- backend web
- tailnet put web:
    ports: [tcp:22]
- tailnet put kept:
    ports: [tcp:22]
- tailnet add-device db
- ingress web
- ingress kept
- service db
- expect problem ingress/web InvalidTailscaleService
- expect problem service/db DeviceHasName
- stays proxies ingress:
    serves: null

- delete ingress/kept
- expect gone ingress/kept
- expect tailnet:
    services: {kept: {ports: [tcp:22], annotations: null}}
- tailnet delete kept

- tailnet delete web
- tailnet delete-device db
- wait drift
- expect ready ingress/web service/db
