# Hands the rules of each GRPCRoute to those of its Gateways that are ours, and writes their entries in its status.
# It sees everyone's routes, so it must have no finalize hook.
apiVersion: metacontroller.k8s.io/v1alpha1
kind: DecoratorController
metadata:
  name: tailsyncer-grpcroute
spec:
  resyncPeriodSeconds: 150
  resources:
    - apiVersion: gateway.networking.k8s.io/v1
      resource: grpcroutes
  attachments:
    - apiVersion: tailsyncer.dev/v1alpha1
      resource: routeparts
      updateStrategy: {method: InPlace}
  hooks:
    customize:
      version: v2
      webhook:
        url: https://tailsyncer.tailsyncer.svc:8443/v1/grpcroute/customize
        timeout: 30s
    sync:
      version: v2
      webhook:
        url: https://tailsyncer.tailsyncer.svc:8443/v1/grpcroute/sync
        timeout: 30s
  endpointConfigs:
    - host: tailsyncer.tailsyncer.svc:8443
      caBundle:
        secretRef: {namespace: tailsyncer, name: tailsyncer-hook, key: ca.crt}
      authorization:
        type: Bearer
        secretRef: {namespace: tailsyncer, name: tailsyncer-hook, key: token}
