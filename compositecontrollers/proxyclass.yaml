# Says whether each ProxyClass is valid, and finds the Nodes of its static endpoints.
apiVersion: metacontroller.k8s.io/v1alpha1
kind: DecoratorController
metadata:
  name: tailsyncer-proxyclass
spec:
  resyncPeriodSeconds: 150
  resources:
    - apiVersion: tailscale.com/v1alpha1
      resource: proxyclasses
  attachments:
    # Optional. Listing Events makes Metacontroller cache all of the cluster's.
    - apiVersion: v1
      resource: events
      updateStrategy: {method: OnDelete}
  hooks:
    customize:
      version: v2
      webhook:
        url: https://tailsyncer.tailsyncer.svc:8443/v1/proxyclass/customize
        timeout: 30s
    sync:
      version: v2
      webhook:
        url: https://tailsyncer.tailsyncer.svc:8443/v1/proxyclass/sync
        timeout: 30s
  endpointConfigs:
    - host: tailsyncer.tailsyncer.svc:8443
      caBundle:
        secretRef: {namespace: tailsyncer, name: tailsyncer-hook, key: ca.crt}
      authorization:
        type: Bearer
        secretRef: {namespace: tailsyncer, name: tailsyncer-hook, key: token}
