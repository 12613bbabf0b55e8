# Local recordings end with the Pod, so nothing but an edit of the Pod's settings restarts it.
- apply:
    kind: Recorder
    metadata: {name: audit}
    spec: {enableUI: true}
- expect ready recorder/audit
- expect pod/tailscale/audit-0:
    metadata: {uid: !capture pod}
- patch recorder/audit:
    spec: {tags: [tag:audit], statefulSet: {labels: {team: security}}}
- expect statefulset/tailscale/audit:
    metadata: {labels: {team: security}}
- stays pod/tailscale/audit-0:
    metadata: {uid: $pod}

# As an older release or the stock operator left it.
- stop
- patch statefulset/tailscale/audit:
    metadata: {annotations: {tailsyncer.dev/pod-spec: null, tailsyncer.dev/pod-template: null}}
    spec:
      template:
        spec:
          containers:
            - name: recorder
              image: tailscale/tsrecorder:v1.80.0
              env: [{name: TS_STATE, value: 'kube:audit-0'}]
- expect pod/tailscale/audit-0:
    metadata: {uid: !capture old}
    spec: {containers: [{image: 'tailscale/tsrecorder:v1.80.0'}]}
- start
- expect recorder/audit:
    status: {conditions: {Ready: {status: True, message: !contains a restart would erase its recordings}}}
- stays pod/tailscale/audit-0:
    metadata: {uid: $old}

- patch recorder/audit:
    spec: {statefulSet: {pod: {annotations: {example.com/copied: "true"}}}}
- expect pod/tailscale/audit-0:
    spec: {containers: [{image: !not 'tailscale/tsrecorder:v1.80.0'}]}
- expect recorder/audit:
    status: {conditions: {Ready: {status: True, message: !lacks erase}}}
- expect tailnet:
    keysMinted: 1
