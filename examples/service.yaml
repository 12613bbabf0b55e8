# A database at postgres.<tailnet>.ts.net, on every port of its Service.
apiVersion: tailscale.com/v1alpha1
kind: ProxyGroup
metadata:
  name: databases
spec:
  type: ingress
---
apiVersion: v1
kind: Service
metadata:
  name: postgres
  annotations:
    tailscale.com/proxy-group: databases
    tailscale.com/hostname: postgres
spec:
  type: LoadBalancer
  loadBalancerClass: tailscale
  selector:
    app: postgres
  ports:
    - port: 5432
