# Headscale does not say when a key was spent. A device whose ID was never recorded is still found,
# and an older one of the same name and tags is left alone.
- only offline
- tailnet headscale
- tailnet add-device out-0 tag:k8s
- wait 1m
- hold pods
- group out --type=egress --replicas=1
- expect proxygroup/out:
    status: {logins: [{replica: 0, hostname: out-0}]}
- expect pod/tailscale/out-0: {}
- stop
- wait 5m
- release pods
- expect tailnet:
    devices: !len 2
- delete proxygroup/out --cascade=foreground
- expect gone secret/tailscale/out-0 pod/tailscale/out-0
- start
- expect gone proxygroup/out
- expect tailnet:
    devices: !only {out-0: {}}
