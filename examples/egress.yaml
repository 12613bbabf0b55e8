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
  # syncer render prints this name. It follows from the Service's namespace and name.
  externalName: ts-nas-425a794349.tailscale.svc.cluster.local
  ports:
    - port: 445
