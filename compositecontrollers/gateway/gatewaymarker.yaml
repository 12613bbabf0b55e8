# Labels the Gateways whose class is ours. It sees everyone's, so it must have no finalize hook.
apiVersion: metacontroller.k8s.io/v1alpha1
kind: DecoratorController
metadata:
  name: tailsyncer-gatewaymarker
spec:
  resyncPeriodSeconds: 150
  resources:
    - apiVersion: gateway.networking.k8s.io/v1
      resource: gateways
      labelSelector:
        matchExpressions:
          - {key: tailsyncer.dev/marked, operator: DoesNotExist}
  attachments:
    - apiVersion: tailsyncer.dev/v1alpha1
      resource: marks
  hooks:
    customize:
      version: v2
      webhook:
        url: https://tailsyncer.tailsyncer.svc:8443/v1/gatewaymarker/customize
        timeout: 30s
    sync:
      version: v2
      webhook:
        url: https://tailsyncer.tailsyncer.svc:8443/v1/gatewaymarker/sync
        timeout: 30s
  endpointConfigs:
    - host: tailsyncer.tailsyncer.svc:8443
      caBundle:
        secretRef: {namespace: tailsyncer, name: tailsyncer-hook, key: ca.crt}
      authorization:
        type: Bearer
        secretRef: {namespace: tailsyncer, name: tailsyncer-hook, key: token}
