# A DedicatedProxy that comes back with other tags still knows its device.
- service db --group=none
- expect ready service/db
- expect tailnet:
    devices: {db: {id: !capture device}}
- stop
- delete dedicatedproxy
- annotate service/db tailscale.com/tags=tag:other
- start
- expect tailnet:
    devices: !only {db: {id: $device, tags: [tag:other]}}
