# An app at https://notes.<tailnet>.ts.net, on a device of its own, and open to the
# public internet through Funnel.
apiVersion: v1
kind: Service
metadata:
  name: notes
spec:
  selector:
    app: notes
  ports:
    - name: http
      port: 80
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: notes
  annotations:
    tailscale.com/funnel: "true"
spec:
  ingressClassName: tailscale
  tls:
    - hosts: [notes]
  defaultBackend:
    service:
      name: notes
      port:
        name: http
