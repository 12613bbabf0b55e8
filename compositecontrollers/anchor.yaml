# Makes the Binder again if it is deleted, and records which tailnet is in use. It never writes to the namespace.
apiVersion: metacontroller.k8s.io/v1alpha1
kind: DecoratorController
metadata:
  name: tailsyncer-anchor
spec:
  resyncPeriodSeconds: 60
  resources:
    - apiVersion: v1
      resource: namespaces
      labelSelector:
        matchLabels: {kubernetes.io/metadata.name: kube-system}
  attachments:
    - apiVersion: tailsyncer.dev/v1alpha1
      resource: binders
      updateStrategy: {method: OnDelete}
    - apiVersion: v1
      resource: secrets
      updateStrategy: {method: InPlace}
  hooks:
    customize:
      version: v2
      webhook:
        url: https://tailsyncer.tailsyncer.svc:8443/v1/anchor/customize
        timeout: 30s
    sync:
      version: v2
      webhook:
        url: https://tailsyncer.tailsyncer.svc:8443/v1/anchor/sync
        timeout: 30s
  endpointConfigs:
    - host: tailsyncer.tailsyncer.svc:8443
      caBundle:
        secretRef: {namespace: tailsyncer, name: tailsyncer-hook, key: ca.crt}
      authorization:
        type: Bearer
        secretRef: {namespace: tailsyncer, name: tailsyncer-hook, key: token}
