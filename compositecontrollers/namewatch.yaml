# Looks at endpoints, a holder or a Secret for a VIPService.
apiVersion: metacontroller.k8s.io/v1alpha1
kind: CompositeController
metadata:
  name: tailsyncer-namewatch
spec:
  generateSelector: true
  resyncPeriodSeconds: 150
  parentResource:
    apiVersion: tailsyncer.dev/v1alpha1
    resource: namewatches
    ignoreStatusChanges: true
  hooks:
    customize:
      version: v2
      webhook:
        url: https://tailsyncer.tailsyncer.svc:8443/v1/namewatch/customize
        timeout: 30s
    sync:
      version: v2
      webhook:
        url: https://tailsyncer.tailsyncer.svc:8443/v1/namewatch/sync
        timeout: 30s
  endpointConfigs:
    - host: tailsyncer.tailsyncer.svc:8443
      caBundle:
        secretRef: {namespace: tailsyncer, name: tailsyncer-hook, key: ca.crt}
      authorization:
        type: Bearer
        secretRef: {namespace: tailsyncer, name: tailsyncer-hook, key: token}
