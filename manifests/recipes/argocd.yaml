# tailsyncer and Metacontroller, by Argo CD. Fill in the repository, the revision and the image.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: tailsyncer
  namespace: argocd
spec:
  project: default
  destination: {server: https://kubernetes.default.svc, namespace: tailsyncer}
  source:
    repoURL: https://git.example.com/tailsyncer.git
    targetRevision: main
    path: charts/tailsyncer
    helm:
      valuesObject:
        image: {repository: registry.example.com/tailsyncer, tag: v0.1.0}
        metacontroller: {install: true}
        proxies: {createNamespace: false}
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    syncOptions: [CreateNamespace=true, ServerSideApply=true]
---
# The proxies' namespace. Leave it out if something else owns that.
apiVersion: v1
kind: Namespace
metadata:
  name: tailscale
  labels:
    pod-security.kubernetes.io/enforce: privileged
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
