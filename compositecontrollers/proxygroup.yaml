# Runs each group's proxies, and rebuilds their config from what the binder granted.
apiVersion: metacontroller.k8s.io/v1alpha1
kind: CompositeController
metadata:
  name: tailsyncer-proxygroup
spec:
  generateSelector: true
  resyncPeriodSeconds: 60
  parentResource:
    apiVersion: tailscale.com/v1alpha1
    resource: proxygroups
  childResources:
    - apiVersion: apps/v1
      resource: statefulsets
      updateStrategy: {method: InPlace}
    - apiVersion: v1
      resource: secrets
      updateStrategy: {method: InPlace}
    - apiVersion: v1
      resource: configmaps
      updateStrategy: {method: InPlace}
    - apiVersion: v1
      resource: serviceaccounts
      updateStrategy: {method: InPlace}
    - apiVersion: rbac.authorization.k8s.io/v1
      resource: roles
      updateStrategy: {method: InPlace}
    - apiVersion: rbac.authorization.k8s.io/v1
      resource: rolebindings
      updateStrategy: {method: InPlace}
    - apiVersion: v1
      resource: services
      updateStrategy: {method: InPlace}
    - apiVersion: discovery.k8s.io/v1
      resource: endpointslices
      updateStrategy: {method: InPlace}
    - apiVersion: networking.k8s.io/v1
      resource: networkpolicies
      updateStrategy: {method: InPlace}
    - apiVersion: policy/v1
      resource: poddisruptionbudgets
      updateStrategy: {method: InPlace}
    - apiVersion: tailsyncer.dev/v1alpha1
      resource: exposures
      updateStrategy: {method: InPlace}
    - apiVersion: tailsyncer.dev/v1alpha1
      resource: namelists
      updateStrategy: {method: InPlace}
    - apiVersion: tailsyncer.dev/v1alpha1
      resource: routerconfigs
      updateStrategy: {method: InPlace}
    # Optional. Listing Events makes Metacontroller cache all of the cluster's.
    - apiVersion: v1
      resource: events
      updateStrategy: {method: OnDelete}
  hooks:
    customize:
      version: v2
      webhook:
        url: https://tailsyncer.tailsyncer.svc:8443/v1/proxygroup.3/customize
        timeout: 30s
    sync:
      version: v2
      webhook:
        url: https://tailsyncer.tailsyncer.svc:8443/v1/proxygroup.3/sync
        timeout: 30s
    finalize:
      version: v2
      webhook:
        url: https://tailsyncer.tailsyncer.svc:8443/v1/proxygroup.3/finalize
        timeout: 30s
  endpointConfigs:
    - host: tailsyncer.tailsyncer.svc:8443
      caBundle:
        secretRef: {namespace: tailsyncer, name: tailsyncer-hook, key: ca.crt}
      authorization:
        type: Bearer
        secretRef: {namespace: tailsyncer, name: tailsyncer-hook, key: token}
