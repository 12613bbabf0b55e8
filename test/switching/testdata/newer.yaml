# The fields that the stock operator has gained since v1.102.5, laid over stock.yaml and kinds.yaml.
apiVersion: tailscale.com/v1alpha1
kind: ProxyClass
metadata: {name: observed}
spec: {statefulSet: {pod: {tailscaleContainer: {readinessProbe: {}}}}}
---
apiVersion: tailscale.com/v1alpha1
kind: ProxyClass
metadata: {name: direct}
spec: {staticEndpoints: {nodePort: {ports: [{port: 30100, endPort: 30110}]}}}
---
apiVersion: tailscale.com/v1alpha1
kind: Connector
metadata: {name: apps}
spec: {proxyClass: direct}
---
apiVersion: tailscale.com/v1alpha1
kind: PeerRelay
metadata: {name: relay}
spec: {service: {port: 443, ipFamilyPolicy: SingleStack, ipFamilies: [IPv4]}, staticEndpoints: ["198.51.100.1:443"]}
---
apiVersion: tailscale.com/v1alpha1
kind: DNSConfig
metadata: {name: dns}
spec: {nameserver: {pod: {imagePullSecrets: [{name: mirror}]}}}
