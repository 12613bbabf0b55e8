# https://wiki.<tailnet>.ts.net through Gateway API. It needs the chart's gatewayAPI.enabled.
apiVersion: tailscale.com/v1alpha1
kind: ProxyGroup
metadata:
  name: gateways
  annotations:
    tailsyncer.dev/router: "true"
spec:
  type: ingress
  replicas: 2
---
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata:
  name: tailsyncer
spec:
  controllerName: tailsyncer.dev/gateway
  parametersRef: {group: tailscale.com, kind: ProxyGroup, name: gateways}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  name: wiki
  annotations:
    tailscale.com/hostname: wiki
spec:
  gatewayClassName: tailsyncer
  listeners:
    # With no tls.certificateRefs, it has the name's ts.net certificate.
    - {name: https, port: 443, protocol: HTTPS}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: wiki
spec:
  parentRefs:
    - name: wiki
  rules:
    - backendRefs:
        - {name: wiki, port: 80}
---
apiVersion: v1
kind: Service
metadata:
  name: wiki
spec:
  selector:
    app: wiki
  ports:
    - {name: http, port: 80, targetPort: 8080}
