# A blog at https://blog.<tailnet>.ts.net, on a device of its own, and open to the
# public internet through Funnel. It needs --ungrouped=dedicated or --ungrouped=group.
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
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: blog
  annotations:
    tailscale.com/funnel: "true"
spec:
  ingressClassName: tailscale
  tls:
    - hosts: [blog]
  defaultBackend:
    service:
      name: blog
      port:
        name: http
