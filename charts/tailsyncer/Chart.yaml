apiVersion: v2
name: tailsyncer
description: Puts Ingresses and Services on a tailnet through highly available groups of Tailscale proxies
type: application
# `make dist` replaces these two with the release's.
version: 0.0.0-dev
appVersion: dev
kubeVersion: ">=1.30.0-0"
keywords: [tailscale, ingress, metacontroller]
dependencies:
  # A chart of its own, because nothing else can turn a crds/ folder off.
  - name: metacontroller-crds
    version: 1.0.0
    # The first of these that is set decides.
    condition: metacontroller.install,metacontroller-crds.enabled
