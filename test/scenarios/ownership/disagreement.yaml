# Clusters that want different tags do not take turns overwriting. The last owner deletes.
- group ingress
- backend web
- ingress web:
    metadata: {annotations: {tailsyncer.dev/exclusive: "false"}}
- expect ready ingress/web
- tailnet join web east
- tailnet put web:
    tags: [tag:east]
- wait drift
- expect problem ingress/web OwnersDisagree tag:east
- expect tailnet:
    writes: !capture writes
- wait drift
- stays tailnet:
    writes: $writes
- stays ready ingress/web

- tailnet leave web east
- wait drift
- expect tailnet:
    services: {web: {tags: [tag:k8s]}}
- delete ingress/web
- expect tailnet:
    services: null
