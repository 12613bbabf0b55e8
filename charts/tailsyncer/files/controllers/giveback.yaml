# Takes our labels off a user's object that Metacontroller adopted for them, so that it lets go.
apiVersion: metacontroller.k8s.io/v1alpha1
kind: DecoratorController
metadata:
  name: tailsyncer-giveback
spec:
  resyncPeriodSeconds: 150
  resources:
    - apiVersion: v1
      resource: secrets
      labelSelector:
        matchLabels: {tailsyncer.dev/give-back: "true"}
    - apiVersion: v1
      resource: configmaps
      labelSelector:
        matchLabels: {tailsyncer.dev/give-back: "true"}
  hooks:
    sync:
      version: v2
      webhook:
        url: https://tailsyncer.tailsyncer.svc:8443/v1/giveback/sync
        timeout: 30s
  endpointConfigs:
    - host: tailsyncer.tailsyncer.svc:8443
      caBundle:
        secretRef: {namespace: tailsyncer, name: tailsyncer-hook, key: ca.crt}
      authorization:
        type: Bearer
        secretRef: {namespace: tailsyncer, name: tailsyncer-hook, key: token}
