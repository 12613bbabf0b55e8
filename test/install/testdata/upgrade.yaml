# What a cluster has when it is upgraded: one of everything that the release serves.
apiVersion: tailscale.com/v1alpha1
kind: ProxyClass
metadata: {name: observed}
spec: {metrics: {enable: true}}
---
apiVersion: tailscale.com/v1alpha1
kind: ProxyGroup
metadata: {name: edge}
spec: {type: ingress, proxyClass: observed}
---
apiVersion: tailscale.com/v1alpha1
kind: ProxyGroup
metadata:
  name: unprivileged
  annotations: {tailsyncer.dev/userspace: "true"}
spec: {type: ingress, replicas: 1}
---
apiVersion: tailscale.com/v1alpha1
kind: ProxyGroup
metadata: {name: out}
spec: {type: egress}
---
apiVersion: tailscale.com/v1alpha1
kind: ProxyGroup
metadata: {name: api}
spec: {type: kube-apiserver, replicas: 1, kubeAPIServer: {mode: noauth}}
---
apiVersion: tailscale.com/v1alpha1
kind: ProxyGroup
metadata: {name: relay}
spec: {type: peer-relay, replicas: 1}
---
apiVersion: v1
kind: Service
metadata:
  name: db
  annotations: {tailscale.com/proxy-group: edge}
spec: {type: LoadBalancer, loadBalancerClass: tailscale, ports: [{port: 5432}]}
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata:
  name: db
  labels: {kubernetes.io/service-name: db}
addressType: IPv4
endpoints: [{addresses: [10.244.9.9], conditions: {ready: true}}]
---
apiVersion: v1
kind: Service
metadata:
  name: broker
  annotations: {tailscale.com/proxy-group: unprivileged, tailscale.com/expose: "true", tailsyncer.dev/terminate-tls: mqtt}
spec: {ports: [{name: mqtt, port: 8883}]}
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata:
  name: broker
  labels: {kubernetes.io/service-name: broker}
addressType: IPv4
endpoints: [{addresses: [10.244.9.10], conditions: {ready: true}}]
---
apiVersion: v1
kind: Service
metadata:
  name: remote
  annotations: {tailscale.com/proxy-group: out, tailscale.com/tailnet-fqdn: remote.example.ts.net}
spec: {type: ExternalName, externalName: ts-remote-f70e02ece2.tailscale.svc.cluster.local, ports: [{port: 6379}]}
---
apiVersion: v1
kind: Service
metadata: {name: shop}
spec: {ports: [{port: 80}]}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: shop
  annotations: {tailscale.com/proxy-group: edge, tailscale.com/http-redirect: "true"}
spec:
  ingressClassName: tailscale
  tls: [{hosts: [shop]}]
  defaultBackend: {service: {name: shop, port: {number: 80}}}
