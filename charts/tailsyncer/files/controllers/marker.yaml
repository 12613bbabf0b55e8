# Labels the Ingresses and Services that are ours.
# It sees everyone's objects, so it must have no finalize hook and no customize hook.
apiVersion: metacontroller.k8s.io/v1alpha1
kind: DecoratorController
metadata:
  name: tailsyncer-marker
spec:
  resyncPeriodSeconds: 150
  resources:
    - apiVersion: networking.k8s.io/v1
      resource: ingresses
      labelSelector:
        matchExpressions:
          - {key: tailsyncer.dev/marked, operator: DoesNotExist}
    - apiVersion: v1
      resource: services
      labelSelector:
        matchExpressions:
          - {key: tailsyncer.dev/marked, operator: DoesNotExist}
  attachments:
    - apiVersion: tailsyncer.dev/v1alpha1
      resource: marks
  hooks:
    sync:
      version: v2
      webhook:
        url: https://tailsyncer.tailsyncer.svc:8443/v1/marker.3/sync
        timeout: 30s
  endpointConfigs:
    - host: tailsyncer.tailsyncer.svc:8443
      caBundle:
        secretRef: {namespace: tailsyncer, name: tailsyncer-hook, key: ca.crt}
      authorization:
        type: Bearer
        secretRef: {namespace: tailsyncer, name: tailsyncer-hook, key: token}
