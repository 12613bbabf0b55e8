# What stays when the syncer is removed. Deleting any of it takes names off the tailnet.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../crds
  - namespace.yaml
  - proxies-namespace.yaml
  - ingressclass.yaml
commonAnnotations:
  helm.sh/resource-policy: keep
  argocd.argoproj.io/sync-options: Prune=false,Delete=false
  kustomize.toolkit.fluxcd.io/prune: disabled
