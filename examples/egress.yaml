# A tailnet host that Pods reach as nas.default.svc.
apiVersion: tailscale.com/v1alpha1
kind: ProxyGroup
metadata:
  name: outbound
spec:
  type: egress
---
apiVersion: v1
kind: Service
metadata:
  name: nas
  namespace: default
  annotations:
    tailscale.com/proxy-group: outbound
    tailscale.com/tailnet-fqdn: nas.example.ts.net
spec:
  type: ExternalName
  # A placeholder works too. syncer render prints this name, which follows from the namespace and the name.
  externalName: ts-nas-425a794349.tailscale.svc.cluster.local
  ports:
    - port: 445
