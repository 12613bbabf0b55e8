apiVersion: v2
name: tailsyncer
description: Puts Ingresses and Services on a tailnet through highly available groups of Tailscale proxies
type: application
version: 0.1.0
appVersion: v0.1.0
kubeVersion: ">=1.30.0-0"
keywords: [tailscale, ingress, metacontroller]
