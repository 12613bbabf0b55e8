# Values for Metacontroller's own chart, v4.17.2 or later.
fullnameOverride: metacontroller
# tailsyncer's NetworkPolicy admits the Pods that have this name label.
nameOverride: metacontroller

# A StatefulSet's Pod is not replaced while its Node is unreachable, so a second stands by.
replicas: 2
podDisruptionBudget: {maxUnavailable: 1}
affinity:
  podAntiAffinity:
    preferredDuringSchedulingIgnoredDuringExecution:
      - weight: 100
        podAffinityTerm:
          topologyKey: kubernetes.io/hostname
          labelSelector:
            matchLabels: {app.kubernetes.io/name: metacontroller}

commandArgs:
  - --leader-election
  # Every cluster has it, wherever Metacontroller runs.
  - --leader-election-namespace=kube-system
  # The default strategy copies every child, Secret data too, into an annotation.
  - --apply-strategy=server-side-apply
  - --client-go-qps=500
  - --client-go-burst=1000
  # With more, fewer changes gather between syncs, and more memory is in use.
  - --workers=8
  # At info it logs lines for every child of every sync, and from 5 up the
  # contents of Secrets.
  - --zap-log-level=error
  - --discovery-interval=20s
  - --cache-flush-interval=30m
  - --health-probe-bind-address=:8081

# A higher GOGC trades memory for CPU. GOMEMLIMIT makes the collector work
# harder short of the memory limit: raise those two together.
env:
  - {name: GOGC, value: "50"}
  - {name: GOMEMLIMIT, value: 1700MiB}
resources:
  requests: {cpu: 100m, memory: 256Mi}
  limits: {memory: 2Gi}

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 65532
  runAsGroup: 65532
  seccompProfile: {type: RuntimeDefault}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}

# `make manifests` copies these from clusterrole.yaml. If this Metacontroller runs
# other controllers too, add what they need.
clusterRole:
  rules:
    # Metacontroller's own resources, and the CRDs of the parents.
    - apiGroups: [metacontroller.k8s.io]
      resources: [compositecontrollers, decoratorcontrollers, controllerrevisions]
      verbs: [get, list, watch]
    - apiGroups: [apiextensions.k8s.io]
      resources: [customresourcedefinitions]
      verbs: [get, list, watch]

    # Leader election. No rule can limit the name of what is created.
    - apiGroups: [coordination.k8s.io]
      resources: [leases]
      verbs: [create]
    - apiGroups: [coordination.k8s.io]
      resources: [leases]
      resourceNames: [metacontroller]
      verbs: [get, update]

    # Parents: finalizers, annotations and status. Where the API server enforces
    # owner references, owning a child takes the finalizers subresource.
    - apiGroups: [networking.k8s.io]
      resources: [ingresses]
      verbs: [get, list, watch, update]
    - apiGroups: [networking.k8s.io]
      resources: [ingresses/status, ingresses/finalizers]
      verbs: [update]
    - apiGroups: [""]
      resources: [services/status, services/finalizers, pods/status, pods/finalizers]
      verbs: [update]
    - apiGroups: [""]
      resources: [pods]
      verbs: [get, list, watch, update, patch]
    - apiGroups: [tailscale.com, tailsyncer.dev]
      resources: [proxygroups, proxyclasses]
      verbs: [get, list, watch, update]
    - apiGroups: [tailscale.com, tailsyncer.dev]
      resources: [proxygroups/status, proxygroups/finalizers, proxyclasses/status, proxyclasses/finalizers]
      verbs: [update]
    - apiGroups: [tailscale.com]
      resources: [connectors, dnsconfigs, peerrelays, recorders]
      verbs: [get, list, watch, update]
    - apiGroups: [tailscale.com]
      resources: [connectors/status, connectors/finalizers, dnsconfigs/status, dnsconfigs/finalizers, peerrelays/status, peerrelays/finalizers, recorders/status, recorders/finalizers]
      verbs: [update]
    - apiGroups: [""]
      resources: [namespaces/finalizers]
      verbs: [update]
    - apiGroups: [tailscale.com]
      resources: [tailnets]
      verbs: [get, list, watch, update]
    - apiGroups: [tailscale.com]
      resources: [tailnets/status, tailnets/finalizers]
      verbs: [update]
    - apiGroups: [tailsyncer.dev]
      resources: [binders/status, binders/finalizers, vipservices/status, vipservices/finalizers, dedicatedproxies/status, dedicatedproxies/finalizers, configwatches/status, configwatches/finalizers]
      verbs: [update]
    - apiGroups: [tailsyncer.dev]
      resources: [shards/status, shards/finalizers, namewatches/status, namewatches/finalizers, routerconfigs/status, routerconfigs/finalizers]
      verbs: [update]

    # Gateway API, which only the optional controllers use.
    - apiGroups: [gateway.networking.k8s.io]
      resources: [gatewayclasses, gateways, httproutes, grpcroutes]
      verbs: [get, list, watch, update]
    - apiGroups: [gateway.networking.k8s.io]
      resources: [gatewayclasses/status, gateways/status, gateways/finalizers, httproutes/status, httproutes/finalizers, grpcroutes/status, grpcroutes/finalizers]
      verbs: [update]
    - apiGroups: [gateway.networking.k8s.io]
      resources: [referencegrants]
      verbs: [list, watch]
    - apiGroups: [externaldns.k8s.io]
      resources: [dnsendpoints]
      verbs: [get, list, watch, create, update, patch, delete]

    # Children. These also cover all that a group's Role grants its proxies, so
    # neither escalate nor bind is needed.
    - apiGroups: [tailsyncer.dev]
      resources: [binders, exposures, vipservices, egressroutes, dedicatedproxies, configwatches, shards, namelists, namewatches, routerconfigs, answers, marks, routeparts, gatewaynotices]
      verbs: [get, list, watch, create, update, patch, delete]
    - apiGroups: [""]
      resources: [configmaps, events, secrets, serviceaccounts, services]
      verbs: [get, list, watch, create, update, patch, delete]
    - apiGroups: [apps]
      resources: [deployments, statefulsets]
      verbs: [get, list, watch, create, update, patch, delete]
    - apiGroups: [discovery.k8s.io]
      resources: [endpointslices]
      verbs: [get, list, watch, create, update, patch, delete]
    # OpenShift asks for this before it admits an EndpointSlice with Pods' addresses.
    - apiGroups: [discovery.k8s.io]
      resources: [endpointslices/restricted]
      verbs: [create]
    - apiGroups: [networking.k8s.io]
      resources: [networkpolicies]
      verbs: [get, list, watch, create, update, patch, delete]
    - apiGroups: [policy]
      resources: [poddisruptionbudgets]
      verbs: [get, list, watch, create, update, patch, delete]
    - apiGroups: [rbac.authorization.k8s.io]
      resources: [roles, rolebindings]
      verbs: [get, list, watch, create, update, patch, delete]
    - apiGroups: [monitoring.coreos.com]
      resources: [servicemonitors]
      verbs: [get, list, watch, create, update, patch, delete]

    # The admission webhook's registration, which its controller owns.
    - apiGroups: [admissionregistration.k8s.io]
      resources: [mutatingwebhookconfigurations]
      verbs: [list, watch]
    - apiGroups: [admissionregistration.k8s.io]
      resources: [mutatingwebhookconfigurations]
      resourceNames: [tailsyncer]
      verbs: [get, create, update, patch, delete]
    - apiGroups: [metacontroller.k8s.io]
      resources: [decoratorcontrollers/finalizers]
      resourceNames: [tailsyncer-admission]
      verbs: [update]

    # Related objects, which hooks only read.
    - apiGroups: [""]
      resources: [namespaces, nodes]
      verbs: [list, watch]
    - apiGroups: [networking.k8s.io]
      resources: [ingressclasses]
      verbs: [list, watch]
    - apiGroups: [tailscale.com, tailsyncer.dev]
      resources: [proxygrouppolicies]
      verbs: [list, watch]
    - apiGroups: [tailsyncer.dev]
      resources: [exposurepolicies]
      verbs: [get, list, watch, update]
    - apiGroups: [tailsyncer.dev]
      resources: [exposurepolicies/status]
      verbs: [update]
