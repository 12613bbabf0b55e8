# Turns each Service that names a ProxyGroup into a claim, and reports back on it.
# A decorator, because only a decorator selects by annotation.
apiVersion: metacontroller.k8s.io/v1alpha1
kind: DecoratorController
metadata:
  name: tailsyncer-service
spec:
  resyncPeriodSeconds: 150
  resources:
    - apiVersion: v1
      resource: services
      annotationSelector:
        matchExpressions:
          - {key: tailscale.com/proxy-group, operator: Exists}
  attachments:
    - apiVersion: tailsyncer.dev/v1alpha1
      resource: exposures
      updateStrategy: {method: InPlace}
    # Optional. Listing Events makes Metacontroller cache all of the cluster's.
    - apiVersion: v1
      resource: events
      updateStrategy: {method: OnDelete}
  hooks:
    customize:
      version: v2
      webhook:
        url: https://tailsyncer.tailsyncer.svc:8443/v1/service/customize
        timeout: 30s
    sync:
      version: v2
      webhook:
        url: https://tailsyncer.tailsyncer.svc:8443/v1/service/sync
        timeout: 30s
    finalize:
      version: v2
      webhook:
        url: https://tailsyncer.tailsyncer.svc:8443/v1/service/finalize
        timeout: 30s
  endpointConfigs:
    - host: tailsyncer.tailsyncer.svc:8443
      caBundle:
        secretRef: {namespace: tailsyncer, name: tailsyncer-hook, key: ca.crt}
      authorization:
        type: Bearer
        secretRef: {namespace: tailsyncer, name: tailsyncer-hook, key: token}
