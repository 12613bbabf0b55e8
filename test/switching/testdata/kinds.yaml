# Every stock kind besides those of stock.yaml and apps.yaml. LOGIN is replaced by a second URL of the tailnet.
apiVersion: v1
kind: Secret
metadata: {name: other-oauth, namespace: tailscale}
stringData: {client_id: test-client, client_secret: test-secret}
---
apiVersion: tailscale.com/v1alpha1
kind: Tailnet
metadata: {name: other}
spec: {loginUrl: "LOGIN", credentials: {secretName: other-oauth}}
---
apiVersion: tailscale.com/v1alpha1
kind: ProxyGroupPolicy
metadata: {name: groups, namespace: shop}
spec: {ingress: [ingress], egress: [egress]}
---
apiVersion: tailscale.com/v1alpha1
kind: Connector
metadata: {name: router}
spec: {replicas: 2, hostnamePrefix: router, proxyClass: observed, exitNode: true, subnetRouter: {advertiseRoutes: [192.168.7.0/24]}}
---
apiVersion: tailscale.com/v1alpha1
kind: Connector
metadata: {name: apps}
spec: {tailnet: other, tags: ["tag:apps"], appConnector: {routes: [198.51.100.0/24]}}
---
apiVersion: tailscale.com/v1alpha1
kind: PeerRelay
metadata: {name: relay}
spec: {replicas: 1}
---
apiVersion: tailscale.com/v1alpha1
kind: Recorder
metadata: {name: recorder}
spec:
  enableUI: true
  statefulSet: {pod: {labels: {team: audit}}}
---
apiVersion: tailscale.com/v1alpha1
kind: Recorder
metadata: {name: archive}
spec:
  tags: ["tag:recorder"]
  storage: {s3: {endpoint: s3.example.com, bucket: sessions, credentials: {secret: {name: s3}}}}
  statefulSet:
    labels: {team: audit}
    annotations: {note: kept}
    pod:
      annotations: {note: kept}
      nodeSelector: {kubernetes.io/os: linux}
      tolerations: [{key: audit, operator: Exists}]
      securityContext: {runAsUser: 1000}
      imagePullSecrets: [{name: registry}]
      serviceAccount: {name: archivist, annotations: {role: s3}}
      container: {image: "example.com/recorder:1", imagePullPolicy: Always, env: [{name: AWS_REGION, value: north}], resources: {limits: {memory: 1Gi}}}
---
apiVersion: tailscale.com/v1alpha1
kind: DNSConfig
metadata: {name: dns}
spec: {nameserver: {}}
---
apiVersion: v1
kind: Namespace
metadata: {name: solo}
---
apiVersion: v1
kind: Service
metadata: {name: backend, namespace: solo}
spec: {ports: [{port: 80}]}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: public
  namespace: solo
  labels: {tailscale.com/proxy-class: observed}
  annotations: {tailscale.com/funnel: "true", tailscale.com/http-redirect: "true", tailscale.com/tags: "tag:public"}
spec:
  ingressClassName: tailscale
  tls: [{hosts: [solo-public]}]
  defaultBackend: {service: {name: backend, port: {number: 80}}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: inside
  namespace: solo
  annotations: {tailscale.com/experimental-forward-cluster-traffic-via-ingress: "true"}
spec:
  ingressClassName: tailscale
  rules: [{http: {paths: [{path: /api, pathType: Prefix, backend: {service: {name: backend, port: {number: 80}}}}]}}]
---
apiVersion: v1
kind: Service
metadata: {name: db, namespace: solo}
spec: {type: LoadBalancer, loadBalancerClass: tailscale, allocateLoadBalancerNodePorts: false, ports: [{port: 5432}]}
---
apiVersion: v1
kind: Service
metadata:
  name: cloud
  namespace: solo
  annotations: {tailscale.com/expose: "true"}
spec: {type: ExternalName, externalName: db.example.com}
---
apiVersion: v1
kind: Service
metadata:
  name: remote
  namespace: solo
  annotations: {tailscale.com/tailnet-fqdn: solo-remote.example.ts.net}
spec: {type: ExternalName, externalName: placeholder}
