# They are applied together, and deleted one by one from the last.
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata:
  name: tailscale
spec:
  controller: tailscale.com/ts-ingress
---
apiVersion: tailscale.com/v1alpha1
kind: ProxyClass
metadata:
  name: small
spec:
  statefulSet:
    pod:
      labels: {team: platform}
---
apiVersion: tailscale.com/v1alpha1
kind: ProxyGroup
metadata:
  name: ingress
  annotations:
    tailsyncer.dev/router: "true"
spec:
  type: ingress
  replicas: 1
  proxyClass: small
---
apiVersion: v1
kind: Service
metadata:
  name: backend
spec:
  ports: [{name: http, port: 80}]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: web
  annotations:
    tailscale.com/proxy-group: ingress
spec:
  ingressClassName: tailscale
  tls: [{hosts: [web]}]
  defaultBackend:
    service: {name: backend, port: {name: http}}
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata:
  name: db
  labels: {kubernetes.io/service-name: db}
addressType: IPv4
ports: [{name: sql, port: 5432}]
endpoints: [{addresses: [10.244.9.9], conditions: {ready: true}}]
---
apiVersion: v1
kind: Service
metadata:
  name: db
  annotations:
    tailscale.com/proxy-group: ingress
    tailscale.com/hostname: db
spec:
  type: LoadBalancer
  loadBalancerClass: tailscale
  ports: [{name: sql, port: 5432}]
---
apiVersion: tailscale.com/v1alpha1
kind: DNSConfig
metadata:
  name: ts-dns
spec:
  nameserver: {}
---
apiVersion: tailscale.com/v1alpha1
kind: Connector
metadata:
  name: router
spec:
  subnetRouter:
    advertiseRoutes: [10.96.0.0/12]
---
apiVersion: tailscale.com/v1alpha1
kind: PeerRelay
metadata:
  name: relay
spec:
  replicas: 1
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: blog
  annotations:
    tailscale.com/funnel: "true"
spec:
  ingressClassName: tailscale
  tls: [{hosts: [blog]}]
  defaultBackend:
    service: {name: backend, port: {name: http}}
---
apiVersion: v1
kind: Service
metadata:
  name: ledger
  annotations:
    tailscale.com/expose: "true"
spec:
  ports: [{name: sql, port: 5432}]
---
apiVersion: tailscale.com/v1alpha1
kind: Recorder
metadata:
  name: audit
spec:
  enableUI: true
---
apiVersion: tailsyncer.dev/v1alpha1
kind: ExposurePolicy
metadata:
  name: everyone
spec:
  namespaces: ["*"]
---
apiVersion: tailscale.com/v1alpha1
kind: ProxyGroup
metadata:
  name: out
spec:
  type: egress
  replicas: 1
---
apiVersion: v1
kind: Service
metadata:
  name: remote
  annotations:
    tailscale.com/proxy-group: out
    tailscale.com/tailnet-ip: 100.64.0.9
spec:
  type: ExternalName
  externalName: placeholder
  ports: [{name: http, port: 80}]
