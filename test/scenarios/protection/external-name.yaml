# An exposed ExternalName Service needs the administrator's consent, and keeps its device when that is withdrawn.
- flags --allow-external-name-backends
- apply:
    kind: Service
    metadata: {name: ext, annotations: {tailscale.com/expose: "true"}}
    spec: {type: ExternalName, externalName: db.other.svc.cluster.local}
- expect ready service/ext
- expect tailnet:
    devices: {default-ext: {id: !capture device}}
- reconfigure
- expect problem service/ext ExternalNameNotAllowed allow-external-name-backends
- expect dedicatedproxy: [{spec: {stoppedAt: !not null}}]
- stays tailnet:
    devices: {default-ext: {id: $device}}
