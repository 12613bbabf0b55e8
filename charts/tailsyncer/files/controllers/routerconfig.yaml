# Writes the Secret of a group's routers, with the certificates that its names refer to.
apiVersion: metacontroller.k8s.io/v1alpha1
kind: CompositeController
metadata:
  name: tailsyncer-routerconfig
spec:
  generateSelector: true
  resyncPeriodSeconds: 150
  parentResource:
    apiVersion: tailsyncer.dev/v1alpha1
    resource: routerconfigs
    ignoreStatusChanges: true
  childResources:
    - apiVersion: v1
      resource: secrets
      updateStrategy: {method: InPlace}
  hooks:
    customize:
      version: v2
      webhook:
        url: https://tailsyncer.tailsyncer.svc:8443/v1/routerconfig/customize
        timeout: 30s
    sync:
      version: v2
      webhook:
        url: https://tailsyncer.tailsyncer.svc:8443/v1/routerconfig/sync
        timeout: 30s
  endpointConfigs:
    - host: tailsyncer.tailsyncer.svc:8443
      caBundle:
        secretRef: {namespace: tailsyncer, name: tailsyncer-hook, key: ca.crt}
      authorization:
        type: Bearer
        secretRef: {namespace: tailsyncer, name: tailsyncer-hook, key: token}
