# Annotates a proxy Pod when its config changes, so that the kubelet refreshes it at once.
# It must have no customize hook, which would be called for every Pod in the cluster.
apiVersion: metacontroller.k8s.io/v1alpha1
kind: DecoratorController
metadata:
  name: tailsyncer-pod
spec:
  resyncPeriodSeconds: 150
  resources:
    - apiVersion: v1
      resource: pods
      labelSelector:
        matchLabels: {tailscale.com/managed: "true"}
  attachments:
    - apiVersion: tailsyncer.dev/v1alpha1
      resource: configwatches
      updateStrategy: {method: InPlace}
  hooks:
    sync:
      version: v2
      webhook:
        url: https://tailsyncer.tailsyncer.svc:8443/v1/pod/sync
        timeout: 30s
  endpointConfigs:
    - host: tailsyncer.tailsyncer.svc:8443
      caBundle:
        secretRef: {namespace: tailsyncer, name: tailsyncer-hook, key: ca.crt}
      authorization:
        type: Bearer
        secretRef: {namespace: tailsyncer, name: tailsyncer-hook, key: token}
