# Someone's copy of a Secret or a ConfigMap is adopted for its labels, and given back.
- core
- group ingress --replicas=1
- backend web
- ingress web
- expect ready ingress/web
- expect vipservice/web:
    metadata: {uid: !capture uid}
- apply: {kind: DNSConfig, metadata: {name: ts-dns}, spec: {nameserver: {}}}
- expect proxygroup/ingress:
    metadata: {uid: !capture group}
- expect dnsconfig/ts-dns:
    metadata: {uid: !capture dns}
- apply:
    - kind: Secret
      metadata: {name: ingress-0, namespace: shop, labels: {controller-uid: $group, mine: "yes"}}
      stringData: {a: b}
    - kind: ConfigMap
      metadata: {name: old-config, namespace: tailscale, labels: {controller-uid: $group, mine: "yes"}}
      data: {a: b}
    - kind: ConfigMap
      metadata: {name: dnsrecords, namespace: shop, labels: {controller-uid: $dns, mine: "yes"}}
      data: {a: b}
    - kind: Secret
      metadata: {name: my-copy, namespace: shop, labels: {tailsyncer.dev/binder: tailsyncer, mine: "yes"}}
      stringData: {a: b}
    - kind: Secret
      metadata: {name: backup, namespace: tailscale, labels: {tailsyncer.dev/binder: tailsyncer, mine: "yes"}}
      stringData: {a: b}
    - kind: Secret
      metadata: {name: web.example.ts.net, namespace: shop, labels: {controller-uid: $uid, mine: "yes"}}
      stringData: {a: b}
    - kind: ConfigMap
      metadata: {name: notes, namespace: tailscale, labels: {tailsyncer.dev/binder: tailsyncer, mine: "yes"}}
      data: {a: b}
- expect secret/shop/my-copy: &back
    metadata: {ownerReferences: null, labels: !only {mine: "yes"}}
    data: {a: b}
- expect secret/tailscale/backup: *back
- expect secret/shop/web.example.ts.net: *back
- expect configmap/tailscale/notes: *back
- expect secret/shop/ingress-0: *back
- expect configmap/tailscale/old-config: *back
- expect configmap/shop/dnsrecords: *back
- stays secret/shop/my-copy: *back
