# Registers the admission webhook for Services, if the syncer serves one. The parent is this very
# object, so the webhook has the host and the certificates below, and is removed with it.
apiVersion: metacontroller.k8s.io/v1alpha1
kind: DecoratorController
metadata:
  name: tailsyncer-admission
  labels: {tailsyncer.dev/registers-webhook: "true"}
spec:
  resyncPeriodSeconds: 60
  resources:
    - apiVersion: metacontroller.k8s.io/v1alpha1
      resource: decoratorcontrollers
      labelSelector:
        matchLabels: {tailsyncer.dev/registers-webhook: "true"}
  attachments:
    - apiVersion: admissionregistration.k8s.io/v1
      resource: mutatingwebhookconfigurations
      updateStrategy: {method: InPlace}
  hooks:
    customize:
      version: v2
      webhook:
        url: https://tailsyncer.tailsyncer.svc:8443/v1/admission/customize
        timeout: 30s
    sync:
      version: v2
      webhook:
        url: https://tailsyncer.tailsyncer.svc:8443/v1/admission/sync
        timeout: 30s
  endpointConfigs:
    - host: tailsyncer.tailsyncer.svc:8443
      caBundle:
        secretRef: {namespace: tailsyncer, name: tailsyncer-hook, key: ca.crt}
      authorization:
        type: Bearer
        secretRef: {namespace: tailsyncer, name: tailsyncer-hook, key: token}
