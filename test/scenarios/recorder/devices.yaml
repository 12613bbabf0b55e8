# A replica gets a new device when it asks for one, or starts afresh, and no old one stays.
- apply:
    kind: Recorder
    metadata: {name: audit}
    spec: {enableUI: true}
- expect ready recorder/audit
- expect tailnet:
    devices: {audit-0: {id: !capture first}}
- reissue audit-0
- expect tailnet:
    keysMinted: 2
    devices: !len 1
- expect recorder/audit:
    status: {identities: [{deviceID: !not $first}], conditions: {Ready: {status: True}}, devices: !len 1}

# The status outlasts an outage, and tells of a device that was deleted.
- tailnet fail down
- restart
- stays recorder/audit:
    status: {conditions: {Ready: {status: True}}, devices: [{hostname: audit-0}]}
- tailnet recover
- tailnet delete-device audit-0
- expect pod/tailscale/audit-0:
    metadata: {uid: !capture pod}
- wait drift
- expect problem recorder/audit RecorderDeviceGone "delete Pod tailscale/audit-0"
# A restart would erase its recordings.
- stays pod/tailscale/audit-0:
    metadata: {uid: $pod}
- delete pod/tailscale/audit-0
- expect ready recorder/audit
- expect tailnet:
    devices: !only {audit-0: {}}
