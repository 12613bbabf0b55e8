# What a platform team sets.
metacontroller:
  install: true
  podLabels: {scrape: metacontroller}
  podAnnotations: {example.com/part: metacontroller}
  extraArgs: [--workers=12]
  extraEnv: [{name: GOMEMLIMIT, value: 3400MiB}]
  resources: {limits: {memory: 4Gi}}
commonLabels: {team: platform}
deploymentAnnotations: {example.com/part: deployment}
podLabels: {scrape: syncer}
podAnnotations: {example.com/part: syncer}
serviceAccount:
  annotations: {example.com/role: syncer}
topologySpreadConstraints:
  - {maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: ScheduleAnyway}
priorityClassName: system-cluster-critical
nodeSelector: {kubernetes.io/os: linux}
extraVolumes:
  - {name: corporate-ca, configMap: {name: corporate-ca}}
extraVolumeMounts:
  - {name: corporate-ca, mountPath: /corporate-ca, readOnly: true}
extraEnv:
  - {name: SSL_CERT_DIR, value: /corporate-ca/}
setup:
  podLabels: {scrape: none}
  podAnnotations: {sidecar.istio.io/inject: "false"}
  serviceAccount:
    annotations: {example.com/role: setup}
  resources: {limits: {memory: 200Mi}}
  extraEnv: [{name: TZ, value: UTC}]
  extraVolumes: [{name: scratch, emptyDir: {}}]
  extraVolumeMounts: [{name: scratch, mountPath: /scratch}]
  topologySpreadConstraints:
    - {maxSkew: 1, topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: ScheduleAnyway}
