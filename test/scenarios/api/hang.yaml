# While the API hangs, more new names than there are workers hold up no failover.
- group ingress
- backend web
- service db
- expect ready service/db
- tailnet fail hang
- apply:
    kind: Ingress
    metadata: {name: many, annotations: {tailscale.com/proxy-group: ingress}}
    spec:
      ingressClassName: tailscale
      defaultBackend: {service: {name: web, port: {number: 80}}}
      tls: [{hosts: [a, b, c, d, e, f, g, h, i, j, k, l, m, nn, o, p, q, r]}]
- expect problem ingress/many TailscaleAPIUnavailable
- endpoints db unready
- expect proxies ingress:
    advertises: null
- endpoints db ready
- expect proxies ingress:
    advertises: [db]
- tailnet recover
- wait drift
- expect proxies ingress:
    advertises: !len 19
