# The router is a native sidecar with no privileges and no token, and only a group that asks for it has one.
- flags --router-image=registry.example.com/syncer:v1
- label namespace/tailscale pod-security.kubernetes.io/enforce=restricted
- group ingress:
    metadata: {annotations: {tailsyncer.dev/router: " True", tailsyncer.dev/userspace: "true"}}
- group plain:
    metadata: {annotations: {tailsyncer.dev/router: "false", tailsyncer.dev/userspace: "true"}}
- expect ready proxygroup/ingress proxygroup/plain
- expect statefulset/tailscale/ingress:
    spec:
      template:
        spec:
          containers: [{env: {TS_SOCKET: {value: /localapi/tailscaled.sock}}, volumeMounts: {router: null}}]
          initContainers:
            - name: router
              image: registry.example.com/syncer:v1
              args: !lacks --access-log
              restartPolicy: Always
              readinessProbe: {httpGet: {path: /readyz}}
              securityContext: {runAsUser: 65533, readOnlyRootFilesystem: true}
              volumeMounts: {no-token: {mountPath: /var/run/secrets/kubernetes.io/serviceaccount}, localapi: {readOnly: true}}
- expect statefulset/tailscale/plain: {spec: {template: {spec: {initContainers: null}}}}
- stays gone routerconfig/plain secret/tailscale/plain-router

- annotate proxygroup/ingress tailsyncer.dev/router-access-log=true
- expect statefulset/tailscale/ingress: {spec: {template: {spec: {initContainers: [{args: !contains --access-log}]}}}}

- apply: {kind: ProxyClass, metadata: {name: watched}, spec: {metrics: {enable: true}}}
- patch proxygroup/ingress: {spec: {proxyClass: watched}}
- expect service/tailscale/ingress-metrics: {spec: {ports: [{name: metrics}, {name: router, port: 9003}]}}

- group egress --router
- expect problem proxygroup/egress ProxyGroupInvalid "only to a group of type ingress"
- apply:
    kind: ProxyClass
    metadata: {name: moved}
    spec: {statefulSet: {pod: {tailscaleContainer: {env: [{name: TS_SOCKET, value: /tmp/other.sock}]}}}}
- patch proxygroup/ingress: {spec: {proxyClass: moved}}
- expect problem proxygroup/ingress ProxyGroupInvalid "moves tailscaled's socket"
- label namespace/tailscale pod-security.kubernetes.io/enforce-
