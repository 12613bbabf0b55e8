# A Pod that is stuck does not keep another from being made again, and no rollout goes on meanwhile.
- group ingress
- service db
- expect ready proxygroup/ingress service/db
- expect pod/tailscale/ingress-1:
    metadata: {uid: !capture first}

- freeze ingress-0
- delete pod/tailscale/ingress-0 pod/tailscale/ingress-1
- expect pod/tailscale/ingress-1:
    metadata: {uid: !not $first}
- expect proxy ingress-1:
    advertises: [db]
- expect pod/tailscale/ingress-1:
    metadata: {uid: !capture second}

- reconfigure --proxy-image=registry.example/tailscale:next
- annotate proxygroup/ingress resync=now
- expect events proxygroup/ingress: !contains [{reason: RolloutHeld, message: !contains ingress-0}]
- stays pod/tailscale/ingress-1:
    metadata: {uid: $second, deletionTimestamp: null}

- thaw ingress-0
- expect pod --namespace=tailscale:
    - spec: {containers: [{image: "registry.example/tailscale:next"}]}
    - spec: {containers: [{image: "registry.example/tailscale:next"}]}
- expect ready proxygroup/ingress service/db
- expect tailnet:
    keysMinted: 2
