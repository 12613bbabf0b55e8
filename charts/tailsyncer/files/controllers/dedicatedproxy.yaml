# Runs the proxy of one Ingress or Service that names no ProxyGroup, and deletes its device.
apiVersion: metacontroller.k8s.io/v1alpha1
kind: CompositeController
metadata:
  name: tailsyncer-dedicatedproxy
  annotations: {tailsyncer.dev/not-beside-stock: "true"}
spec:
  generateSelector: true
  resyncPeriodSeconds: 150
  parentResource:
    apiVersion: tailsyncer.dev/v1alpha1
    resource: dedicatedproxies
  childResources:
    - apiVersion: apps/v1
      resource: statefulsets
      updateStrategy: {method: InPlace}
    - apiVersion: v1
      resource: secrets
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
    - apiVersion: networking.k8s.io/v1
      resource: networkpolicies
      updateStrategy: {method: InPlace}
  hooks:
    customize:
      version: v2
      webhook:
        url: https://tailsyncer.tailsyncer.svc:8443/v1/dedicatedproxy/customize
        timeout: 30s
    sync:
      version: v2
      webhook:
        url: https://tailsyncer.tailsyncer.svc:8443/v1/dedicatedproxy/sync
        timeout: 30s
    finalize:
      version: v2
      webhook:
        url: https://tailsyncer.tailsyncer.svc:8443/v1/dedicatedproxy/finalize
        timeout: 30s
  endpointConfigs:
    - host: tailsyncer.tailsyncer.svc:8443
      caBundle:
        secretRef: {namespace: tailsyncer, name: tailsyncer-hook, key: ca.crt}
      authorization:
        type: Bearer
        secretRef: {namespace: tailsyncer, name: tailsyncer-hook, key: token}
