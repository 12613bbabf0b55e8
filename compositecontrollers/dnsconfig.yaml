# Runs the nameserver for ts.net, and rebuilds its records from what the binder granted.
apiVersion: metacontroller.k8s.io/v1alpha1
kind: CompositeController
metadata:
  name: tailsyncer-dnsconfig
  annotations:
    tailsyncer.dev/not-beside-stock: "true"
spec:
  generateSelector: true
  resyncPeriodSeconds: 60
  parentResource:
    apiVersion: tailscale.com/v1alpha1
    resource: dnsconfigs
  childResources:
    - apiVersion: apps/v1
      resource: deployments
      updateStrategy: {method: InPlace}
    # Its ports never change, and its address cannot.
    - apiVersion: v1
      resource: services
      updateStrategy: {method: OnDelete}
    - apiVersion: v1
      resource: serviceaccounts
      updateStrategy: {method: InPlace}
    - apiVersion: v1
      resource: configmaps
      updateStrategy: {method: InPlace}
    # Optional. Listing Events makes Metacontroller cache all of the cluster's.
    - apiVersion: v1
      resource: events
      updateStrategy: {method: OnDelete}
  hooks:
    customize:
      version: v2
      webhook:
        url: https://tailsyncer.tailsyncer.svc:8443/v1/dnsconfig/customize
        timeout: 30s
    sync:
      version: v2
      webhook:
        url: https://tailsyncer.tailsyncer.svc:8443/v1/dnsconfig/sync
        timeout: 30s
  endpointConfigs:
    - host: tailsyncer.tailsyncer.svc:8443
      caBundle:
        secretRef: {namespace: tailsyncer, name: tailsyncer-hook, key: ca.crt}
      authorization:
        type: Bearer
        secretRef: {namespace: tailsyncer, name: tailsyncer-hook, key: token}
