# Claims and releases one Tailscale Service, and holds its TLS Secret.
apiVersion: metacontroller.k8s.io/v1alpha1
kind: CompositeController
metadata:
  name: tailsyncer-vipservice
spec:
  generateSelector: true
  resyncPeriodSeconds: 150
  parentResource:
    apiVersion: tailsyncer.dev/v1alpha1
    resource: vipservices
    ignoreStatusChanges: true
  childResources:
    - apiVersion: v1
      resource: secrets
      updateStrategy: {method: InPlace}
    - apiVersion: tailsyncer.dev/v1alpha1
      resource: namewatches
      updateStrategy: {method: InPlace}
  hooks:
    customize:
      version: v2
      webhook:
        url: https://tailsyncer.tailsyncer.svc:8443/v1/vipservice.3/customize
        timeout: 30s
    sync:
      version: v2
      webhook:
        url: https://tailsyncer.tailsyncer.svc:8443/v1/vipservice.3/sync
        timeout: 30s
    finalize:
      version: v2
      webhook:
        url: https://tailsyncer.tailsyncer.svc:8443/v1/vipservice.3/finalize
        timeout: 30s
  endpointConfigs:
    - host: tailsyncer.tailsyncer.svc:8443
      caBundle:
        secretRef: {namespace: tailsyncer, name: tailsyncer-hook, key: ca.crt}
      authorization:
        type: Bearer
        secretRef: {namespace: tailsyncer, name: tailsyncer-hook, key: token}
