# Checks a Tailnet's credentials, and copies them to where its users can select them.
apiVersion: metacontroller.k8s.io/v1alpha1
kind: CompositeController
metadata:
  name: tailsyncer-tailnet
  annotations:
    tailsyncer.dev/not-beside-stock: "true"
spec:
  generateSelector: true
  resyncPeriodSeconds: 150
  parentResource:
    apiVersion: tailscale.com/v1alpha1
    resource: tailnets
    ignoreStatusChanges: true
  childResources:
    - apiVersion: v1
      resource: secrets
      updateStrategy: {method: InPlace}
  hooks:
    customize:
      version: v2
      webhook:
        url: https://tailsyncer.tailsyncer.svc:8443/v1/tailnet/customize
        timeout: 30s
    sync:
      version: v2
      webhook:
        url: https://tailsyncer.tailsyncer.svc:8443/v1/tailnet/sync
        timeout: 30s
    finalize:
      version: v2
      webhook:
        url: https://tailsyncer.tailsyncer.svc:8443/v1/tailnet/finalize
        timeout: 30s
  endpointConfigs:
    - host: tailsyncer.tailsyncer.svc:8443
      caBundle:
        secretRef: {namespace: tailsyncer, name: tailsyncer-hook, key: ca.crt}
      authorization:
        type: Bearer
        secretRef: {namespace: tailsyncer, name: tailsyncer-hook, key: token}
