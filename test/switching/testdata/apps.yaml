# The apps of one namespace. SIDE is replaced by its name, and GROUP by a prefix of the groups' names.
apiVersion: v1
kind: Namespace
metadata: {name: SIDE}
---
apiVersion: v1
kind: Service
metadata: {name: backend, namespace: SIDE}
spec: {ports: [{port: 80}]}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: web
  namespace: SIDE
  annotations: {tailscale.com/proxy-group: GROUPingress}
spec:
  ingressClassName: tailscale
  tls: [{hosts: [SIDE-web]}]
  defaultBackend: {service: {name: backend, port: {number: 80}}}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: plain
  namespace: SIDE
  annotations: {tailscale.com/proxy-group: GROUPingress, tailscale.com/http-endpoint: enabled}
spec:
  ingressClassName: tailscale
  tls: [{hosts: [SIDE-plain]}]
  defaultBackend: {service: {name: backend, port: {number: 80}}}
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata:
  name: db
  namespace: SIDE
  labels: {kubernetes.io/service-name: db}
addressType: IPv4
endpoints: [{addresses: [10.244.9.9], conditions: {ready: true}}]
---
apiVersion: v1
kind: Service
metadata:
  name: db
  namespace: SIDE
  annotations: {tailscale.com/proxy-group: GROUPingress}
spec: {type: LoadBalancer, loadBalancerClass: tailscale, allocateLoadBalancerNodePorts: false, ports: [{port: 5432}]}
---
apiVersion: v1
kind: Service
metadata:
  name: remote
  namespace: SIDE
  annotations: {tailscale.com/proxy-group: GROUPegress, tailscale.com/tailnet-fqdn: SIDE-remote.example.ts.net}
spec: {type: ExternalName, externalName: placeholder, ports: [{port: 6379}]}
