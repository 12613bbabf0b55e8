# No image is published. Build and push one with `make push IMAGE=...`.
image:
  repository: tailsyncer.invalid/tailsyncer
  # The chart's appVersion if empty. Quote one that looks like a number.
  tag: ""
  # Wins over the tag.
  digest: ""
  pullPolicy: IfNotPresent
# For every Pod. Each Secret must exist in the release's namespace and, to serve the proxies, in theirs.
imagePullSecrets: []

# Added to every object and Pod of the chart.
commonLabels: {}

# These are shared with a parent chart. It also reads commonLabels, imagePullSecrets,
# priorityClassName, nodeSelector, tolerations and affinity here.
global:
  # Replaces the host of every image, the proxies' default ones too. It may have a path.
  imageRegistry: ""

# Credentials for the Tailscale API.
oauth:
  # Has the keys client_id and client_secret, as the stock operator's does.
  secretName: operator-oauth
  # With clientSecret, the chart creates that Secret.
  clientId: ""
  clientSecret: ""
  # With clientId, selects workload identity, which needs no Secret.
  audience: ""
  # A volume with the files client_id and client_secret, in place of the Secret: {csi: ...}.
  volume: {}
  # For each Tailnet that uses workload identity, its name and its audience.
  tailnetAudiences: {}

# Serve ProxyGroup and ProxyClass under tailsyncer.dev, and leave the
# tailscale.com CRDs, the IngressClass and the proxies' namespace to the stock chart.
besideStock: false

proxies:
  # Must differ from the release's namespace.
  namespace: tailscale
  # Create it, as a privileged namespace. Helm passes over one that exists. A tool
  # that only renders the chart can't know, so with Argo CD set this to false.
  createNamespace: true
  # Let a ProxyClass ask for a ServiceMonitor. Install that CRD first: without
  # it Metacontroller can't run the ProxyGroup controller at all.
  serviceMonitors: false

ingressClass:
  name: tailscale
  create: true

crds:
  install: true

gatewayAPI:
  # Serve Gateways, HTTPRoutes and GRPCRoutes. Install Gateway API's CRDs first.
  enabled: false
  # Publish a DNSEndpoint for each Gateway that gives every hostname its own address. Install
  # that CRD of external-dns first: without it Metacontroller can't run the Gateway controller.
  dnsEndpoints: false

# Report problems as Events too. Metacontroller then caches every Event of the cluster.
events: true

# The ServiceAccount of kube-apiserver groups in auth mode. It may impersonate anyone.
authProxy:
  enabled: false

# Sets spec.externalName of egress Services, and keeps NodePorts off LoadBalancers for the tailnet.
admissionWebhook:
  enabled: true
  # On the syncer's Pods. The firewalls of managed clusters tend to let the API server reach this one.
  port: 10250

# Flags of `syncer serve`, whose --help describes them. An empty one keeps its default.
settings:
  operator-id: ""
  cluster-domain: ""
  login-server: ""
  log-level: ""
  log-format: ""
  proxy-image: ""
  k8s-proxy-image: ""
  # The syncer's own image, if empty. Name one to keep an upgrade from restarting the groups that have the router.
  router-image: ""
  # imagePullSecrets, if empty.
  proxy-image-pull-secrets: ""
  firewall-mode: ""
  default-proxy-class: ""
  proxy-tags: ""
  share-acme-account: ""
  default-load-balancer: ""
  # Consent to ExternalName Services, as backends and exposed. They can name any host.
  allow-external-name-backends: ""
  # Consent to copying tenants' TLS keys to the proxies' namespace, for own domains.
  allow-own-certificates: ""
  # dedicated, or ignore with besideStock.
  ungrouped: ""
  # true. With false, another cluster that claims a name gets a share of its traffic.
  exclusive: ""
  hostname-suffix: ""
  lost-clusters: ""
  max-claims-per-namespace: ""
  max-dedicated-per-namespace: ""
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
  # Call it tailsyncer-setup. Otherwise each change gives it a new name.
  fixedName: false
  # If not 0, it has the fixed name and is deleted this long after it ends.
  # A GitOps tool would then create it again and again.
  ttlSecondsAfterFinished: 0
  podLabels: {}
  podAnnotations: {}
  serviceAccount:
    annotations: {}
  # If empty, 10m and 32Mi are requested, and memory is limited to 128Mi.
  resources: {}
  extraEnv: []
  extraVolumes: []
  extraVolumeMounts: []
  topologySpreadConstraints: []
  # The syncer's, if empty.
  priorityClassName: ""
  nodeSelector: {}
  tolerations: []
  affinity: {}

metacontroller:
  # Run it in the release's namespace. If this is not set, a first `helm install` does so if the
  # cluster has none, and an upgrade keeps what the release has. A tool that only renders the
  # chart can't look, so with Argo CD set it to true unless the cluster has one.
  # install: true

  # Which Pods the NetworkPolicy admits, if the cluster has one. If empty: the
  # namespace metacontroller, and app.kubernetes.io/name: metacontroller.
  # With install, podLabels are added to its Pods.
  namespace: ""
  podLabels: {}

  # The rest apply with install.
  image:
    repository: ghcr.io/metacontroller/metacontroller
    tag: v4.17.2
    digest: ""
    pullPolicy: ""
  replicas: 2
  # Laid over manifests/metacontroller/values.yaml. Raise limits.memory and GOMEMLIMIT together.
  extraArgs: []
  extraEnv: []
  resources: {}
  podAnnotations: {}
  topologySpreadConstraints: []
  # The syncer's, if empty.
  priorityClassName: ""
  nodeSelector: {}
  tolerations: []
  affinity: {}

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

# The rest are for the syncer's Pods.
replicas: 2
resources:
  requests: {cpu: 50m, memory: 128Mi}
  limits: {memory: 1Gi}
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
deploymentAnnotations: {}
podLabels: {}
podAnnotations: {}
serviceAccount:
  annotations: {}
# If empty, the Pods prefer separate Nodes. A constraint with no labelSelector is given theirs.
topologySpreadConstraints: []

# These are for the setup Job and Metacontroller too.
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile: {type: RuntimeDefault}
# Laid over no privilege escalation, a read-only root and no capabilities.
containerSecurityContext: {}
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}
