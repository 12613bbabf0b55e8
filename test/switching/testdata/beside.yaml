apiVersion: tailscale.com/v1alpha1
kind: ProxyGroup
metadata: {name: stock-ingress}
spec: {type: ingress, replicas: 1}
---
apiVersion: tailscale.com/v1alpha1
kind: ProxyGroup
metadata: {name: stock-egress}
spec: {type: egress, replicas: 1}
---
apiVersion: tailsyncer.dev/v1alpha1
kind: ProxyGroup
metadata: {name: ours-ingress}
spec: {type: ingress}
---
apiVersion: tailsyncer.dev/v1alpha1
kind: ProxyGroup
metadata: {name: ours-egress}
spec: {type: egress}
---
# Only the stock operator has these two.
apiVersion: tailscale.com/v1alpha1
kind: DNSConfig
metadata: {name: ts-dns}
spec: {nameserver: {}}
---
apiVersion: tailscale.com/v1alpha1
kind: Connector
metadata: {name: router}
spec: {subnetRouter: {advertiseRoutes: [10.40.0.0/14]}}
