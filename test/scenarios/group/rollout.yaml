# A rollout takes one replica at a time, and waits for each to carry what the others do.
- group ingress
- service db
- expect ready service/db
- expect statefulset/tailscale/ingress:
    spec:
      podManagementPolicy: Parallel
      template:
        spec:
          topologySpreadConstraints: [{topologyKey: kubernetes.io/hostname, whenUnsatisfiable: ScheduleAnyway}]
          affinity:
            podAntiAffinity:
              preferredDuringSchedulingIgnoredDuringExecution: [{podAffinityTerm: {topologyKey: topology.kubernetes.io/zone}}]
          containers: [{readinessProbe: {httpGet: {path: /healthz, port: 9002}}}]
- expect poddisruptionbudget/tailscale/ingress:
    spec: {maxUnavailable: 1, minAvailable: null}
- expect pod/tailscale/ingress-0:
    metadata: {uid: !capture first}

- hold pods
- reconfigure --proxy-image=registry.example/tailscale:next
- annotate proxygroup/ingress resync=now
- expect pod/tailscale/ingress-1:
    spec: {containers: [{image: "registry.example/tailscale:next"}]}
- expect statefulset/tailscale/ingress:
    spec: {updateStrategy: {rollingUpdate: {partition: 1}}}
- stays pod/tailscale/ingress-0:
    metadata: {uid: $first, deletionTimestamp: null}
- expect proxy ingress-0:
    advertises: [db]

- release pods
- expect pod/tailscale/ingress-0:
    spec: {containers: [{image: "registry.example/tailscale:next"}]}
- expect ready proxygroup/ingress service/db
- expect statefulset/tailscale/ingress:
    spec: {updateStrategy: {rollingUpdate: {partition: 0}}}
- expect tailnet:
    keysMinted: 2

# A Pod under two budgets cannot be evicted, so ours makes way for the user's.
- apply:
    kind: PodDisruptionBudget
    metadata: {name: mine, namespace: tailscale}
    spec: {minAvailable: 1, selector: {matchLabels: {tailscale.com/parent-resource: ingress}}}
- expect gone poddisruptionbudget/tailscale/ingress
