# Labels the Ingresses and Services that are ours and name no ProxyGroup. With --ungrouped=ignore it does nothing.
# It sees everyone's objects, so it must have no finalize hook, no customize hook and no attachments.
apiVersion: metacontroller.k8s.io/v1alpha1
kind: DecoratorController
metadata:
  name: tailsyncer-marker
  annotations: {tailsyncer.dev/not-beside-stock: "true"}
spec:
  resyncPeriodSeconds: 150
  resources:
    - apiVersion: networking.k8s.io/v1
      resource: ingresses
      annotationSelector:
        matchExpressions:
          - {key: tailscale.com/proxy-group, operator: DoesNotExist}
      labelSelector:
        matchExpressions:
          - {key: tailsyncer.dev/ungrouped, operator: DoesNotExist}
          - {key: tailscale.com/managed, operator: DoesNotExist}
    - apiVersion: v1
      resource: services
      annotationSelector:
        matchExpressions:
          - {key: tailscale.com/proxy-group, operator: DoesNotExist}
      labelSelector:
        matchExpressions:
          - {key: tailsyncer.dev/ungrouped, operator: DoesNotExist}
          - {key: tailscale.com/managed, operator: DoesNotExist}
  hooks:
    sync:
      version: v2
      webhook:
        url: https://tailsyncer.tailsyncer.svc:8443/v1/marker/sync
        timeout: 30s
  endpointConfigs:
    - host: tailsyncer.tailsyncer.svc:8443
      caBundle:
        secretRef: {namespace: tailsyncer, name: tailsyncer-hook, key: ca.crt}
      authorization:
        type: Bearer
        secretRef: {namespace: tailsyncer, name: tailsyncer-hook, key: token}
