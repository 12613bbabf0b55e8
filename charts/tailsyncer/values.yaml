# No image is published. Build and push one with `make push IMAGE=...`.
image:
  repository: tailsyncer.invalid/tailsyncer
  # The chart's appVersion if empty.
  tag: ""
  # Wins over the tag.
  digest: ""
  pullPolicy: IfNotPresent
imagePullSecrets: []

# Credentials for the Tailscale API.
oauth:
  # Has the keys client_id and client_secret, as the stock operator's does.
  secretName: operator-oauth
  # With clientSecret, the chart creates that Secret.
  clientId: ""
  clientSecret: ""
  # With clientId, selects workload identity, which needs no Secret.
  audience: ""

# Serve ProxyGroup and ProxyClass under tailsyncer.dev, and leave the
# tailscale.com CRDs, the IngressClass and the proxies' namespace to the stock chart.
besideStock: false

proxies:
  # Must differ from the release's namespace.
  namespace: tailscale
  createNamespace: true
  # Let a ProxyClass ask for a ServiceMonitor. Install that CRD first: without
  # it Metacontroller can't run the ProxyGroup controller at all.
  serviceMonitors: false

ingressClass:
  name: tailscale
  create: true

crds:
  install: true

# Report problems as Events too. Metacontroller then caches every Event of the cluster.
events: true

# The ServiceAccount of kube-apiserver groups in auth mode. It may impersonate anyone.
authProxy:
  enabled: false

# A MutatingAdmissionPolicy that sets spec.externalName of egress Services.
egressPolicy:
  enabled: false

# Flags of `syncer serve`, whose --help describes them. An empty one keeps its default.
settings:
  operator-id: ""
  cluster-domain: ""
  login-server: ""
  log-level: ""
  log-format: ""
  proxy-image: ""
  k8s-proxy-image: ""
  firewall-mode: ""
  default-proxy-class: ""
  proxy-tags: ""
  default-load-balancer: ""
  allow-external-name-backends: ""
  exclusive: ""
  hostname-suffix: ""
  max-claims-per-namespace: ""
  max-retention: ""
  address-retention: ""
  certificate-retention: ""
  drain-timeout: ""
  drift-interval: ""
  api-rate: ""
  api-burst: ""
  api-timeout: ""
  max-body-size: ""
  max-bytes-in-flight: ""
  max-calls: ""
  read-timeout: ""
  hook-timeout: ""
  shutdown-delay: ""
  pprof: ""

# The Job that creates the hook Secret and the Binder if they are absent.
# Without it, run `syncer setup` yourself.
setup:
  enabled: true
  # If not 0, the Job has a fixed name and is deleted this long after it ends.
  ttlSecondsAfterFinished: 0

# The Pods that may call the hooks.
metacontroller:
  namespace: metacontroller
  podLabels:
    app.kubernetes.io/name: metacontroller

networkPolicy:
  enabled: true
  # The peers that may read the metrics.
  scrapers:
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: monitoring

monitoring:
  # A ServiceMonitor for the syncer, and a PrometheusRule with its alerts.
  serviceMonitor: false
  alerts: false
  # A ConfigMap that Grafana's sidecar picks up.
  dashboard: false
  # Added to all three, for Prometheus to select them by.
  labels: {}

replicas: 2
resources:
  requests: {cpu: 50m, memory: 128Mi}
  limits: {memory: 1Gi}
extraEnv: []
podAnnotations: {}
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile: {type: RuntimeDefault}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
