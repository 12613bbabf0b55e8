# Turns each Service that the marker has labelled into claims, and reports back on it.
# A decorator, because a composite would replace its whole status.
apiVersion: metacontroller.k8s.io/v1alpha1
kind: DecoratorController
metadata:
  name: tailsyncer-service
spec:
  resyncPeriodSeconds: 150
  resources:
    - apiVersion: v1
      resource: services
      labelSelector:
        matchExpressions:
          - {key: tailsyncer.dev/marked, operator: Exists}
  attachments:
    - apiVersion: tailsyncer.dev/v1alpha1
      resource: exposures
      updateStrategy: {method: InPlace}
    # A Shard or the Binder writes these.
    - apiVersion: tailsyncer.dev/v1alpha1
      resource: answers
      updateStrategy: {method: OnDelete}
    # Optional. Listing Events makes Metacontroller cache all of the cluster's.
    - apiVersion: v1
      resource: events
      updateStrategy: {method: OnDelete}
  hooks:
    customize:
      version: v2
      webhook:
        url: https://tailsyncer.tailsyncer.svc:8443/v1/service.3/customize
        timeout: 30s
    sync:
      version: v2
      webhook:
        url: https://tailsyncer.tailsyncer.svc:8443/v1/service.3/sync
        timeout: 30s
    finalize:
      version: v2
      webhook:
        url: https://tailsyncer.tailsyncer.svc:8443/v1/service.3/finalize
        timeout: 30s
  endpointConfigs:
    - host: tailsyncer.tailsyncer.svc:8443
      caBundle:
        secretRef: {namespace: tailsyncer, name: tailsyncer-hook, key: ca.crt}
      authorization:
        type: Bearer
        secretRef: {namespace: tailsyncer, name: tailsyncer-hook, key: token}
