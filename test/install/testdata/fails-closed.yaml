# What the last release serves under --ungrouped=group, and this one does not.
apiVersion: v1
kind: Secret
metadata: {name: partner-oauth, namespace: tailsyncer}
stringData: {client_id: CLIENT_ID, client_secret: CLIENT_SECRET}
---
apiVersion: tailscale.com/v1alpha1
kind: Tailnet
metadata: {name: partner}
spec: {loginUrl: LOGIN_URL, credentials: {secretName: partner-oauth}}
---
apiVersion: tailscale.com/v1alpha1
kind: ProxyGroup
metadata: {name: partner}
spec: {type: egress, replicas: 1, tailnet: partner}
---
apiVersion: v1
kind: Service
metadata:
  name: remote
  annotations: {tailscale.com/tailnet-fqdn: remote.example.ts.net}
spec: {type: ExternalName, externalName: ts-remote-f70e02ece2.tailscale.svc.cluster.local, ports: [{port: 6379}]}
---
apiVersion: v1
kind: Service
metadata:
  name: outside
  annotations: {tailscale.com/expose: "true"}
spec: {type: ExternalName, externalName: db.other.svc.cluster.local}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: photos
  annotations: {tailscale.com/proxy-group: edge, nginx.ingress.kubernetes.io/auth-url: "https://login.example.com/check"}
spec:
  ingressClassName: tailscale
  tls: [{hosts: [photos]}]
  defaultBackend: {service: {name: first, port: {number: 80}}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: ledger
  annotations: {tailscale.com/funnel: "True"}
spec:
  ingressClassName: tailscale
  tls: [{hosts: [ledger]}]
  defaultBackend: {service: {name: first, port: {number: 80}}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: trial
  annotations: {tailscale.com/proxy-group: edge, nginx.ingress.kubernetes.io/canary: "true"}
spec:
  ingressClassName: tailscale
  tls: [{hosts: [trial]}]
  defaultBackend: {service: {name: first, port: {number: 80}}}
---
# The test then removes /admin, in an edit that is invalid.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: edited
  annotations: {tailscale.com/proxy-group: edge}
spec:
  ingressClassName: tailscale
  tls: [{hosts: [edited]}]
  rules:
    - http:
        paths:
          - {path: /app, pathType: Prefix, backend: {service: {name: first, port: {number: 80}}}}
          - {path: /admin, pathType: Prefix, backend: {service: {name: first, port: {number: 80}}}}
