# Parents that between them make the customize hooks ask for all that they can.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: app, namespace: default}
spec:
  ingressClassName: tailscale
  defaultBackend: {service: {name: app, port: {number: 80}}}
---
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata: {name: ours}
spec: {controllerName: tailsyncer.dev/gateway, parametersRef: {group: tailscale.com, kind: ProxyGroup, name: ingress}}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {name: edge, namespace: default}
spec:
  gatewayClassName: ours
  listeners: [{name: https, port: 443, protocol: HTTPS, tls: {certificateRefs: [{namespace: other, name: edge}]}}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: web, namespace: default}
spec: {parentRefs: [{name: edge}], rules: [{backendRefs: [{namespace: other, name: web, port: 80}]}]}
---
apiVersion: gateway.networking.k8s.io/v1
kind: GRPCRoute
metadata: {name: calls, namespace: default}
spec: {parentRefs: [{name: edge}], rules: [{backendRefs: [{name: calls, port: 80}]}]}
---
apiVersion: v1
kind: Service
metadata: {name: app, namespace: default}
---
apiVersion: tailsyncer.dev/v1alpha1
kind: Binder
metadata: {name: tailsyncer}
---
apiVersion: tailsyncer.dev/v1alpha1
kind: VIPService
metadata: {name: bound}
spec: {phase: Bound, fqdn: bound.example.ts.net}
---
apiVersion: tailsyncer.dev/v1alpha1
kind: VIPService
metadata: {name: deleted, deletionTimestamp: "2026-01-01T00:00:00Z"}
spec: {phase: Bound, fqdn: deleted.example.ts.net}
---
apiVersion: tailscale.com/v1alpha1
kind: Tailnet
metadata: {name: deleted, deletionTimestamp: "2026-01-01T00:00:00Z"}
spec: {credentials: {secretName: oauth}}
---
apiVersion: tailscale.com/v1alpha1
kind: ProxyClass
metadata: {name: static}
spec: {staticEndpoints: {nodePort: {ports: [{port: 30000}]}}}
---
apiVersion: tailscale.com/v1alpha1
kind: ProxyGroup
metadata: {name: ingress}
spec: {type: ingress, proxyClass: static}
---
apiVersion: tailscale.com/v1alpha1
kind: ProxyGroup
metadata: {name: egress}
spec: {type: egress}
---
apiVersion: tailscale.com/v1alpha1
kind: ProxyGroup
metadata: {name: api}
spec: {type: kube-apiserver}
---
apiVersion: tailsyncer.dev/v1alpha1
kind: ConfigWatch
metadata: {name: ingress-0, namespace: tailscale}
spec: {secret: ingress-0-config, configMap: ingress-ingress-config}
---
apiVersion: tailscale.com/v1alpha1
kind: DNSConfig
metadata: {name: ts-dns}
spec: {nameserver: {}}
---
apiVersion: tailscale.com/v1alpha1
kind: Connector
metadata: {name: exit}
spec: {exitNode: true, proxyClass: static}
---
apiVersion: tailscale.com/v1alpha1
kind: PeerRelay
metadata: {name: relay}
spec: {proxyClass: static}
---
apiVersion: tailsyncer.dev/v1alpha1
kind: DedicatedProxy
metadata: {name: stopped}
spec:
  holder: {kind: Ingress, namespace: default, name: app}
  device: {proxyClass: static}
  stoppedAt: "2026-01-01T00:00:00Z"
---
apiVersion: tailscale.com/v1alpha1
kind: Recorder
metadata: {name: audit}
---
apiVersion: v1
kind: Namespace
metadata: {name: kube-system}
---
apiVersion: tailsyncer.dev/v1alpha1
kind: ExposurePolicy
metadata: {name: teams}
spec: {namespaces: ["*"]}
---
apiVersion: metacontroller.k8s.io/v1alpha1
kind: DecoratorController
metadata: {name: tailsyncer-admission}
spec:
  endpointConfigs: [{caBundle: {secretRef: {namespace: tailsyncer, name: tailsyncer-hook}}}]
---
apiVersion: tailsyncer.dev/v1alpha1
kind: Shard
metadata: {name: "00"}
spec: {view: '{"devices": true, "unsharded": true}'}
---
apiVersion: tailsyncer.dev/v1alpha1
kind: RouterConfig
metadata: {name: ingress}
spec: {namespace: tailscale, plan: "{}"}
---
apiVersion: tailsyncer.dev/v1alpha1
kind: NameWatch
metadata: {name: kept}
spec:
  question: >-
    {"holder": true, "secret": true, "home": true,
     "spec": {"phase": "Retained", "fqdn": "kept.example.ts.net", "holder": {"kind": "Ingress", "namespace": "default", "name": "app"}}}
---
apiVersion: tailsyncer.dev/v1alpha1
kind: NameWatch
metadata: {name: stream}
spec:
  question: '{"spec": {"phase": "Bound", "holder": {"namespace": "default"}, "offer": {"needsEndpoints": ["app"]}}}'
