# A web application at https://blog.<tailnet>.ts.net, behind two proxies.
apiVersion: tailscale.com/v1alpha1
kind: ProxyGroup
metadata:
  name: web
spec:
  type: ingress
  replicas: 2
---
apiVersion: v1
kind: Service
metadata:
  name: blog
spec:
  selector:
    app: blog
  ports:
    - name: http
      port: 80
      targetPort: 8080
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: blog
  annotations:
    tailscale.com/proxy-group: web
spec:
  ingressClassName: tailscale
  tls:
    - hosts: [blog]
  defaultBackend:
    service:
      name: blog
      port:
        name: http
