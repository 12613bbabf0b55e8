# Deleting our own records costs no device, and neither does an outage of the API.
- backend web
- ingress web --group=none
- expect ready ingress/web
- expect tailnet:
    devices: {web: {id: !capture device}}

- delete exposure
- settle
- expect ready ingress/web
- expect dedicatedproxy/ts-web-ca747290e7:
    metadata: {uid: !capture first}
- delete exposure dedicatedproxy
- expect dedicatedproxy/ts-web-ca747290e7:
    metadata: {uid: !not $first}
- expect ready dedicatedproxy/ts-web-ca747290e7 ingress/web
- delete statefulset/tailscale/ts-web-ca747290e7 service/tailscale/ts-web-ca747290e7 secret/tailscale/ts-web-ca747290e7-0-config
- settle
- expect ready dedicatedproxy/ts-web-ca747290e7 ingress/web
- stays tailnet:
    devices: !only {web: {id: $device}}
    keysMinted: 1

- tailnet fail server-error
- delete ingress/web
- expect problem ingress/web TailscaleAPIUnavailable "the device cannot be deleted yet"
- tailnet recover
- expect nothing left

# An object that goes without our finalizer takes its device with it too.
- service db --group=none
- expect ready dedicatedproxy/ts-db-6485ac45a1
- delete service/db --force
- expect nothing left
