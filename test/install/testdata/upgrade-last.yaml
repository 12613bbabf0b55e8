# What only the last release serves, with --ungrouped=dedicated.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: blog
  annotations: {tailscale.com/funnel: "true"}
spec:
  ingressClassName: tailscale
  tls: [{hosts: [blog]}]
  defaultBackend: {service: {name: shop, port: {number: 80}}}
---
apiVersion: v1
kind: Service
metadata:
  name: cache
  annotations: {tailscale.com/expose: "true"}
spec: {ports: [{port: 6379}]}
---
apiVersion: tailscale.com/v1alpha1
kind: Connector
metadata: {name: exit}
spec: {exitNode: true}
---
apiVersion: tailscale.com/v1alpha1
kind: Recorder
metadata: {name: tape}
spec: {enableUI: true}
