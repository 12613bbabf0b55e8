# A StatefulSet that is OrderedReady stays so, since the field cannot change, until it is deleted without its Pods.
- group ingress
- service db
- expect ready proxygroup/ingress service/db
- expect proxygroup/ingress:
    metadata: {uid: !capture group}

- stop
- delete statefulset/tailscale/ingress
- expect gone pod --namespace=tailscale
- apply:
    kind: StatefulSet
    metadata: {namespace: tailscale, name: ingress, labels: {controller-uid: $group}}
    spec:
      replicas: 0
      podManagementPolicy: OrderedReady
      selector:
        matchLabels: &labels
          {tailscale.com/managed: "true", tailscale.com/parent-resource: ingress, tailscale.com/parent-resource-type: proxygroup}
      template:
        metadata: {labels: *labels}
        spec: {containers: [{name: tailscale, image: old}]}
- start
- expect ready pod/tailscale/ingress-0 pod/tailscale/ingress-1 proxygroup/ingress service/db
- expect statefulset/tailscale/ingress:
    spec: {podManagementPolicy: OrderedReady, minReadySeconds: 5}

# Its rollouts wait by minReadySeconds.
- hold pods
- reconfigure --proxy-image=registry.example/tailscale:next
- annotate proxygroup/ingress resync=now
- expect statefulset/tailscale/ingress:
    spec: {minReadySeconds: 300}
- release pods
- expect pod/tailscale/ingress-0:
    spec: {containers: [{image: "registry.example/tailscale:next"}]}
- expect ready pod/tailscale/ingress-0 proxygroup/ingress service/db

- delete statefulset/tailscale/ingress --cascade=orphan
- expect statefulset/tailscale/ingress:
    spec: {podManagementPolicy: Parallel, replicas: 2}
- settle
- expect ready proxygroup/ingress service/db
- expect tailnet:
    keysMinted: 2
