# A Recorder that cannot be built says why, makes nothing, and leaves what runs alone.
- apply:
    - {kind: ServiceAccount, metadata: {name: theirs, namespace: tailscale}}
    - {kind: Recorder, metadata: {name: blind}, spec: {}}
    - {kind: Recorder, metadata: {name: borrower}, spec: {enableUI: true, statefulSet: {pod: {serviceAccount: {name: theirs}}}}}
    - {kind: Recorder, metadata: {name: dotted.name}, spec: {enableUI: true}}
    - {kind: Recorder, metadata: {name: elsewhere}, spec: {enableUI: true, tailnet: other}}
- expect problem recorder/blind RecorderInvalid "set spec.enableUI"
- expect problem recorder/borrower RecorderInvalid "tailscale/theirs is not this Recorder's"
- expect problem recorder/dotted.name RecorderInvalid "no dots"
- expect recorder/elsewhere:
    status: {conditions: {Ready: {status: False, reason: !contains TailnetUnavailable}}}
- stays gone statefulset secret
- expect tailnet:
    keysMinted: 0

- patch recorder/blind:
    spec: {enableUI: true}
- expect ready recorder/blind
- snapshot
- patch recorder/blind:
    spec: {statefulSet: {pod: {labels: {team: not a label}}}}
- expect problem recorder/blind RecorderInvalid "spec.statefulSet.pod.labels"
- expect unchanged pod/tailscale/blind-0
- stays secret/tailscale/blind-auth-0:
    data: {authkey: !contains tskey}
