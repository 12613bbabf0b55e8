# What the stock operator serves before the switch: one of everything.
apiVersion: tailscale.com/v1alpha1
kind: ProxyClass
metadata: {name: observed}
spec: {metrics: {enable: true}}
---
apiVersion: tailscale.com/v1alpha1
kind: ProxyGroup
metadata: {name: ingress}
spec: {type: ingress, proxyClass: observed}
---
apiVersion: tailscale.com/v1alpha1
kind: ProxyGroup
metadata: {name: egress}
spec: {type: egress}
---
apiVersion: tailscale.com/v1alpha1
kind: ProxyGroup
metadata: {name: api}
spec: {type: kube-apiserver, replicas: 1, kubeAPIServer: {mode: noauth}}
