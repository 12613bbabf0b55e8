# Two unrecorded devices of one name are both deleted, because the set spent two such keys.
- hold pods
- apply: {kind: Connector, metadata: {name: exit}, spec: {exitNode: true, replicas: 2}}
- expect connector/exit:
    status: {logins: !contains [{replica: 0}, {replica: 1}]}
- expect pod --namespace=tailscale: !len 2
- stop
- release pods
- expect tailnet:
    devices: !len 2
- delete connector/exit --cascade=foreground
- expect gone secret --namespace=tailscale --selector=tailscale.com/secret-type
- expect gone pod --namespace=tailscale
- start
- expect gone connector/exit
- expect tailnet:
    devices: null
