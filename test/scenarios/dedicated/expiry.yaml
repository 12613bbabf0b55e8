# A device whose claim stays refused is deleted in the end.
- only offline
- flags --address-retention=1h
- service db --group=none
- expect ready dedicatedproxy/ts-db-6485ac45a1
- apply:
    kind: ExposurePolicy
    metadata: {name: none}
    spec: {namespaces: ["*"], dedicatedProxies: []}
- wait 55m
- expect tailnet:
    devices: !only {db: {}}
- wait 10m
- expect tailnet:
    devices: null
- expect problem service/db PolicyDenied
- expect gone secret --namespace=tailscale
