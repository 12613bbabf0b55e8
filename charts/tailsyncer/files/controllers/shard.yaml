# Decides which claim has each of its hostnames, and drains a name before dropping it.
apiVersion: metacontroller.k8s.io/v1alpha1
kind: CompositeController
metadata:
  name: tailsyncer-shard
spec:
  resyncPeriodSeconds: 150
  parentResource:
    apiVersion: tailsyncer.dev/v1alpha1
    resource: shards
    ignoreStatusChanges: true
  childResources:
    - apiVersion: tailsyncer.dev/v1alpha1
      resource: vipservices
      updateStrategy: {method: InPlace}
    - apiVersion: tailsyncer.dev/v1alpha1
      resource: namelists
      updateStrategy: {method: InPlace}
    # Each is controlled by the source that it answers, and is a child only once it has lost that.
    - apiVersion: tailsyncer.dev/v1alpha1
      resource: answers
      updateStrategy: {method: InPlace}
  hooks:
    customize:
      version: v2
      webhook:
        url: https://tailsyncer.tailsyncer.svc:8443/v1/shard/customize
        timeout: 30s
    sync:
      version: v2
      webhook:
        url: https://tailsyncer.tailsyncer.svc:8443/v1/shard/sync
        timeout: 30s
  endpointConfigs:
    - host: tailsyncer.tailsyncer.svc:8443
      caBundle:
        secretRef: {namespace: tailsyncer, name: tailsyncer-hook, key: ca.crt}
      authorization:
        type: Bearer
        secretRef: {namespace: tailsyncer, name: tailsyncer-hook, key: token}
