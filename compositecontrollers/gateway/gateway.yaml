# Turns each labelled Gateway and its routes into claims, and reports back on it.
# To publish a record for each hostname that has its own address, also list
# dnsendpoints of externaldns.k8s.io/v1alpha1, with the method InPlace.
apiVersion: metacontroller.k8s.io/v1alpha1
kind: DecoratorController
metadata:
  name: tailsyncer-gateway
spec:
  resyncPeriodSeconds: 150
  resources:
    - apiVersion: gateway.networking.k8s.io/v1
      resource: gateways
      labelSelector:
        matchExpressions:
          - {key: tailsyncer.dev/marked, operator: Exists}
  attachments:
    - apiVersion: tailsyncer.dev/v1alpha1
      resource: exposures
      updateStrategy: {method: InPlace}
    - apiVersion: tailsyncer.dev/v1alpha1
      resource: gatewaynotices
      updateStrategy: {method: InPlace}
    # A Shard writes these.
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
        url: https://tailsyncer.tailsyncer.svc:8443/v1/gateway/customize
        timeout: 30s
    sync:
      version: v2
      webhook:
        url: https://tailsyncer.tailsyncer.svc:8443/v1/gateway/sync
        timeout: 30s
    finalize:
      version: v2
      webhook:
        url: https://tailsyncer.tailsyncer.svc:8443/v1/gateway/finalize
        timeout: 30s
  endpointConfigs:
    - host: tailsyncer.tailsyncer.svc:8443
      caBundle:
        secretRef: {namespace: tailsyncer, name: tailsyncer-hook, key: ca.crt}
      authorization:
        type: Bearer
        secretRef: {namespace: tailsyncer, name: tailsyncer-hook, key: token}
