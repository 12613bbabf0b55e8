# Only for an upgrade from a release that had this controller. It selects nothing and has no
# finalize hook, so all that Metacontroller does for it is to take its old finalizer off.
apiVersion: metacontroller.k8s.io/v1alpha1
kind: DecoratorController
metadata:
  name: tailsyncer-ungroupedservice
  annotations: {tailsyncer.dev/not-beside-stock: "true"}
spec:
  resyncPeriodSeconds: 150
  resources:
    - apiVersion: v1
      resource: services
      labelSelector:
        matchExpressions:
          - {key: tailsyncer.dev/retired, operator: Exists}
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
