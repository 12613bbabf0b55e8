# tailsyncer and Metacontroller, by Flux. Fill in the repository, the revision and the image.
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: tailsyncer
  namespace: flux-system
spec:
  interval: 1h
  url: https://git.example.com/tailsyncer.git
  ref: {branch: main}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata:
  name: tailsyncer
  namespace: flux-system
spec:
  interval: 10m
  releaseName: tailsyncer
  targetNamespace: tailsyncer
  storageNamespace: tailsyncer
  chart:
    spec:
      chart: charts/tailsyncer
      sourceRef: {kind: GitRepository, name: tailsyncer}
      # In git the chart's version never changes.
      reconcileStrategy: Revision
  install: {createNamespace: true}
  driftDetection: {mode: enabled}
  values:
    image: {repository: registry.example.com/tailsyncer, tag: v0.1.0}
    metacontroller: {install: true}
    proxies: {createNamespace: false}
---
# The proxies' namespace. Leave it out if something else owns that.
apiVersion: v1
kind: Namespace
metadata:
  name: tailscale
  labels:
    pod-security.kubernetes.io/enforce: privileged
  annotations:
    kustomize.toolkit.fluxcd.io/prune: disabled
