# A Recorder gets a device for each replica, keeps it through a restart, and gives it up when it shrinks.
- core
- apply:
    kind: Recorder
    metadata: {name: audit}
    spec: &spec
      enableUI: true
      replicas: 2
      tags: [tag:audit]
      storage: {s3: {endpoint: s3.example.com, bucket: sessions, credentials: {secret: {name: s3}}}}
      statefulSet:
        pod:
          labels: {team: security}
          serviceAccount: {name: uploader, annotations: {example.com/role: writer}}
          container: {env: [{name: TSRECORDER_HOSTNAME, value: 'east-$$(POD_NAME)'}]}
- expect ready recorder/audit
- expect tailnet:
    keysMinted: 2
    devices: !only {east-audit-0: {id: !capture first, tags: [tag:audit], addresses: !capture addresses}, east-audit-1: {}}
- expect recorder/audit:
    status:
      devices:
        - {hostname: east-audit-0, tailnetIPs: $addresses, url: 'https://east-audit-0.example.ts.net'}
        - {hostname: east-audit-1}
- expect pod/tailscale/audit-0:
    metadata: {uid: !capture pod, labels: {team: security}}
    spec:
      serviceAccountName: uploader
      containers:
        - envFrom: [{secretRef: {name: s3}}]
          env: {TSRECORDER_DST: {value: 's3://s3.example.com'}, TSRECORDER_BUCKET: {value: sessions}, TSRECORDER_UI: {value: "true"}}
- expect serviceaccount --namespace=tailscale:
    - metadata: {name: uploader, annotations: {example.com/role: writer}}

- patch recorder/audit:
    spec: {replicas: 1, tags: [tag:other]}
- expect pod/tailscale/audit-0:
    metadata: {uid: !not $pod}
- expect gone secret/tailscale/audit-1 secret/tailscale/audit-auth-1
- expect ready recorder/audit
- expect tailnet:
    keysMinted: 2
    devices: !only {east-audit-0: {id: $first, tags: [tag:other]}}

# With no replica, its Role names no Secret, and so must have no rule for them.
- patch recorder/audit:
    spec: {replicas: 0}
- expect tailnet:
    devices: null
- expect role/tailscale/audit:
    rules: [{resources: [events]}]
