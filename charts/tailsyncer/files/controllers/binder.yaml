# Makes the Shards and tells them what they share. Decides on devices and egress.
apiVersion: metacontroller.k8s.io/v1alpha1
kind: CompositeController
metadata:
  name: tailsyncer-binder
spec:
  resyncPeriodSeconds: 60
  parentResource:
    apiVersion: tailsyncer.dev/v1alpha1
    resource: binders
  childResources:
    - apiVersion: tailsyncer.dev/v1alpha1
      resource: shards
      updateStrategy: {method: InPlace}
    - apiVersion: tailsyncer.dev/v1alpha1
      resource: egressroutes
      updateStrategy: {method: InPlace}
    - apiVersion: tailsyncer.dev/v1alpha1
      resource: dedicatedproxies
      updateStrategy: {method: InPlace}
    - apiVersion: tailsyncer.dev/v1alpha1
      resource: answers
      updateStrategy: {method: InPlace}
    # One of these that lost its owner is adopted, and so deleted.
    - apiVersion: tailsyncer.dev/v1alpha1
      resource: exposures
    - apiVersion: tailsyncer.dev/v1alpha1
      resource: configwatches
    - apiVersion: tailsyncer.dev/v1alpha1
      resource: marks
    - apiVersion: tailsyncer.dev/v1alpha1
      resource: namelists
    - apiVersion: tailsyncer.dev/v1alpha1
      resource: namewatches
    - apiVersion: tailsyncer.dev/v1alpha1
      resource: routeparts
    - apiVersion: tailsyncer.dev/v1alpha1
      resource: gatewaynotices
    # TLS Secrets that lost their VIPService are adopted, and kept for a time.
    - apiVersion: v1
      resource: secrets
      updateStrategy: {method: InPlace}
    # The record of the operator ID.
    - apiVersion: v1
      resource: configmaps
      updateStrategy: {method: InPlace}
  hooks:
    customize:
      version: v2
      webhook:
        url: https://tailsyncer.tailsyncer.svc:8443/v1/binder.3/customize
        timeout: 30s
    sync:
      version: v2
      webhook:
        url: https://tailsyncer.tailsyncer.svc:8443/v1/binder.3/sync
        timeout: 30s
  endpointConfigs:
    - host: tailsyncer.tailsyncer.svc:8443
      caBundle:
        secretRef: {namespace: tailsyncer, name: tailsyncer-hook, key: ca.crt}
      authorization:
        type: Bearer
        secretRef: {namespace: tailsyncer, name: tailsyncer-hook, key: token}
