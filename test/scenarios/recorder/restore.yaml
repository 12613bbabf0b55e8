# A Recorder keeps its device, and its Pod, when it is orphaned and applied again, and its device when it is restored.
- apply: &recorder
    kind: Recorder
    metadata: {name: audit}
    spec: {enableUI: true}
- expect ready recorder/audit
- expect tailnet:
    devices: {audit-0: {id: !capture device}}
- expect pod/tailscale/audit-0:
    metadata: {uid: !capture pod}

- delete recorder/audit --cascade=orphan
- expect gone recorder
- apply: *recorder
- expect ready recorder/audit
- stays pod/tailscale/audit-0:
    metadata: {uid: $pod}

- backup
- lose cluster
- restore
- start
- expect ready recorder/audit
- stays tailnet:
    keysMinted: 1
    devices: !only {audit-0: {id: $device}}
