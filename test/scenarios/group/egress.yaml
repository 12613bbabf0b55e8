# An egress group gives its Pods time to drain, and routes through those that are ready.
- core

- group egress
- expect ready proxygroup/egress
- expect pod/tailscale/egress-0:
    spec:
      terminationGracePeriodSeconds: 360
      containers:
        - lifecycle: {preStop: {httpGet: {path: /internal-egress-services-preshutdown, port: 9002}}}
- expect configmap/tailscale/egress-egress-config:
    data: {hep-pings: "6"}

- egress db
- expect service --namespace=tailscale:
    - metadata:
        name: !capture route
        labels:
          tailscale.com/managed: "true"
          tailscale.com/svc-type: egress
          tailscale.com/proxy-group: egress
          tailscale.com/parent-resource-type: svc
          tailscale.com/parent-resource: db
          tailscale.com/parent-resource-ns: default
      spec:
        ports: [{name: http, port: 80}, {name: tailscale-health-check, port: 9002}]
- expect endpointslice/tailscale/$route-ipv4:
    endpoints: !len 2

# A Pod that is told to stop leaves the slice while it still runs.
- freeze egress-1
- delete pod/tailscale/egress-1
- expect endpointslice/tailscale/$route-ipv4:
    endpoints: !len 1
- thaw egress-1
- expect endpointslice/tailscale/$route-ipv4:
    endpoints: !len 2

# The Service keeps its name when the route moves to another group.
- group other --type=egress --replicas=1
- expect ready proxygroup/other
- egress db --group=other
- expect endpointslice/tailscale/$route-ipv4:
    metadata: {ownerReferences: [{name: other}]}
    endpoints: !len 1
- expect proxies egress:
    egress: null
