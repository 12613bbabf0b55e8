# Hands an Ingress or a Service back to its controller if one write, such as kubectl
# replace, took both its finalizer and what selected it. It changes no other object.
apiVersion: metacontroller.k8s.io/v1alpha1
kind: DecoratorController
metadata:
  name: tailsyncer-unwatched
spec:
  # Eight periods just outlast the cache of rules, so that a resync refills it and no change waits for that.
  resyncPeriodSeconds: 152
  resources:
    - apiVersion: networking.k8s.io/v1
      resource: ingresses
      ignoreStatusChanges: true
    - apiVersion: v1
      resource: services
      ignoreStatusChanges: true
  hooks:
    customize:
      version: v2
      webhook:
        url: https://tailsyncer.tailsyncer.svc:8443/v1/unwatched/customize
        timeout: 30s
    sync:
      version: v2
      webhook:
        url: https://tailsyncer.tailsyncer.svc:8443/v1/unwatched/sync
        timeout: 30s
  endpointConfigs:
    - host: tailsyncer.tailsyncer.svc:8443
      caBundle:
        secretRef: {namespace: tailsyncer, name: tailsyncer-hook, key: ca.crt}
      authorization:
        type: Bearer
        secretRef: {namespace: tailsyncer, name: tailsyncer-hook, key: token}
