# Runs beside the stock operator, with ProxyGroup and ProxyClass under tailsyncer.dev.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../kept
  - ../syncer
  - crds
patches:
  # These are the stock chart's.
  - target: {kind: CustomResourceDefinition, name: '.*\.tailscale\.com'}
    path: delete.yaml
  - target: {annotationSelector: tailsyncer.dev/not-beside-stock}
    path: delete.yaml
  - target: {kind: IngressClass}
    path: delete.yaml
  - target: {kind: Namespace, name: tailscale}
    path: delete.yaml

  - target: {kind: CustomResourceDefinition}
    patch: |
      apiVersion: apiextensions.k8s.io/v1
      kind: CustomResourceDefinition
      metadata:
        name: any
        annotations:
          helm.sh/resource-policy: keep
          argocd.argoproj.io/sync-options: Prune=false,Delete=false
          kustomize.toolkit.fluxcd.io/prune: disabled

  - target: {kind: Deployment, name: tailsyncer}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --api-group=tailsyncer.dev}
  - target: {kind: CompositeController, name: tailsyncer-proxygroup}
    patch: |
      - {op: replace, path: /spec/parentResource/apiVersion, value: tailsyncer.dev/v1alpha1}
  - target: {kind: DecoratorController, name: tailsyncer-proxyclass}
    patch: |
      - {op: replace, path: /spec/resources/0/apiVersion, value: tailsyncer.dev/v1alpha1}
