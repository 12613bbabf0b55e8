# A wildcard under spec.tls stands for the rules' hosts, and its certificate is stored once however many Secrets have it.
- flags --allow-own-certificates
- group ingress --router
- backend web
- backend other/web
- certificate star *.corp.example.com
- expect secret/star: {data: {tls.crt: !capture chain, tls.key: !capture key}}
- apply: {kind: Secret, metadata: {namespace: other, name: copy}, stringData: {tls.crt: $chain, tls.key: $key}}
- ingress apps:
    spec:
      tls: [{hosts: ["*.corp.example.com"], secretName: star}]
      rules: [{host: wiki.corp.example.com}, {host: docs.corp.example.com}]
- ingress other/shop:
    spec:
      tls: [{secretName: copy}]
      rules: [{host: shop.corp.example.com}]
- expect router ingress:
    certificates: 4
    wiki: {"443": {listeners: !only {wiki.corp.example.com: {certificates: [{id: !capture star}]}, wiki.example.ts.net: {}}}}
    docs: {"443": {listeners: !only {docs.corp.example.com: {certificates: [{id: $star}]}, docs.example.ts.net: {}}}}
    shop: {"443": {listeners: {shop.corp.example.com: {certificates: [{id: $star}]}}}}
- expect ingress/other/shop:
    metadata: {annotations: {tailsyncer.dev/status: null}}
    status: {loadBalancer: {ingress: [{ip: !not null}, {ip: !not null}]}}

# external-dns would point both hosts at both names' addresses.
- expect tailnet:
    services: {wiki: {addrs: [!capture v4, !capture v6]}}
- expect problem ingress/apps SeveralAddresses "wiki.corp.example.com at $v4 and $v6"
- expect ingress/apps:
    status: {loadBalancer: {ingress: [{hostname: docs.example.ts.net, ip: null}, {hostname: wiki.example.ts.net, ip: null}]}}
