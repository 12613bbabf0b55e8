# A device is deleted though its state Secret went before any hook saw its ID.
- hold pods
- group ingress --replicas=1
- expect proxygroup/ingress:
    status: {logins: [{replica: 0, hostname: ingress-0}]}
- expect pod/tailscale/ingress-0: {}
- stop
- release pods
- expect secret/tailscale/ingress-0:
    data: !contains device_id
- delete proxygroup/ingress --cascade=foreground
- expect gone secret/tailscale/ingress-0 pod/tailscale/ingress-0
- start
- expect gone proxygroup/ingress
- expect tailnet:
    devices: null
