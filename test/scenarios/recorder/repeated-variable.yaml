# The stock operator repeats a variable that the user overrides. Server-side apply refuses that, yet the Pod stays.
- only real
- expect refused "several replicas need storage.s3":
    {kind: Recorder, metadata: {name: split}, spec: {enableUI: true, replicas: 2}}
- apply:
    kind: Recorder
    metadata: {name: audit}
    spec: {enableUI: true}
- expect ready recorder/audit
- stop
- patch statefulset/tailscale/audit:
    metadata: {annotations: {tailsyncer.dev/pod-spec: null, tailsyncer.dev/pod-template: null}}
    spec:
      template:
        spec:
          containers:
            - name: recorder
              image: tailscale/tsrecorder:v1.80.0
              env: [{name: TS_STATE, value: unused}, {name: TS_STATE, value: 'kube:audit-0'}]
- expect pod/tailscale/audit-0:
    metadata: {uid: !capture old}
    spec: {containers: [{image: 'tailscale/tsrecorder:v1.80.0'}]}
- start
- expect statefulset/tailscale/audit:
    metadata: {annotations: !contains tailsyncer.dev/pod-spec}
- stays pod/tailscale/audit-0:
    metadata: {uid: $old}

- patch recorder/audit:
    spec: {statefulSet: {pod: {annotations: {example.com/copied: "true"}}}}
- expect pod/tailscale/audit-0:
    metadata: {uid: !not $old}
