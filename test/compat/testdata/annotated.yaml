# Has every annotation of the release, the first time on an object where it makes a difference.
apiVersion: tailscale.com/v1alpha1
kind: ProxyGroup
metadata:
  name: web
  annotations:
    tailsyncer.dev/userspace: "true"
    tailsyncer.dev/default: "true"
spec: {type: ingress, replicas: 1}
---
apiVersion: tailscale.com/v1alpha1
kind: ProxyGroup
metadata: {name: tcp}
spec: {type: ingress, replicas: 1}
---
apiVersion: tailscale.com/v1alpha1
kind: ProxyGroup
metadata: {name: out}
spec: {type: egress, replicas: 1}
---
apiVersion: v1
kind: Service
metadata: {name: app}
spec: {ports: [{port: 80}]}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: both
  annotations:
    tailscale.com/proxy-group: tcp
    tailscale.com/tags: tag:web
    tailscale.com/http-endpoint: enabled
    tailsyncer.dev/failover: "true"
    tailsyncer.dev/retain: 7d
    tailsyncer.dev/exclusive: "true"
spec: {ingressClassName: tailscale, defaultBackend: {service: {name: app, port: {number: 80}}}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: redirected
  annotations:
    tailscale.com/proxy-group: web
    tailscale.com/http-redirect: "true"
spec: {ingressClassName: tailscale, defaultBackend: {service: {name: app, port: {number: 80}}}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: plain
  annotations:
    tailscale.com/proxy-group: web
    tailsyncer.dev/http-only: "true"
spec: {ingressClassName: tailscale, defaultBackend: {service: {name: app, port: {number: 80}}}}
---
apiVersion: v1
kind: Service
metadata:
  name: forwarded
  annotations:
    tailscale.com/proxy-group: tcp
    tailscale.com/expose: "true"
    tailscale.com/hostname: db
    tailsyncer.dev/tcp-forward: "true"
    tailsyncer.dev/certificate-secret: db-tls
spec: {ports: [{port: 5432}]}
---
apiVersion: v1
kind: Service
metadata:
  name: broker
  annotations:
    tailscale.com/proxy-group: tcp
    tailscale.com/expose: "true"
    tailsyncer.dev/proxy-protocol: "2"
    tailsyncer.dev/terminate-tls: mqtt
spec: {ports: [{name: mqtt, port: 8883}]}
---
apiVersion: v1
kind: Service
metadata:
  name: by-name
  annotations:
    tailscale.com/proxy-group: out
    tailscale.com/tailnet-fqdn: nas.example.ts.net
spec: {type: ExternalName, externalName: placeholder, ports: [{port: 445}]}
---
apiVersion: v1
kind: Service
metadata:
  name: by-address
  annotations:
    tailscale.com/proxy-group: out
    tailscale.com/tailnet-ip: 100.64.0.9
spec: {type: ExternalName, externalName: placeholder, ports: [{port: 445}]}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: ungrouped}
spec: {ingressClassName: tailscale, defaultBackend: {service: {name: app, port: {number: 80}}}}
